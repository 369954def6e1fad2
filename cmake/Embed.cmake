# Writes OUTPUT, which defines server/assets.h with the FILES (relative to FOLDER, with commas between them).
cmake_minimum_required(VERSION 3.25)

string(REPLACE "," ";" files "${FILES}")
set(entries "")
foreach(file ${files})
  file(READ ${FOLDER}/${file} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND entries "    {\"${file}\", \"${escaped}\"sv},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"server/assets.h\"

std::span<const semcep::server::Asset> semcep::server::assets() {
  using namespace std::literals;
  static constexpr Asset kAssets[] = {\n${entries}  };
  return kAssets;
}
")
