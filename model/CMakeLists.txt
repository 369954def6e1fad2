find_package(FastFloat REQUIRED)
semcep_folder(model LIBRARIES FastFloat::fast_float)
