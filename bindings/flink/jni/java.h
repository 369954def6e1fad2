// Bytes, calls and exceptions across JNI. Texts cross as UTF-8 in byte arrays, since JNI's own strings are in
// another encoding.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include <jni.h>

#include "model/diagnostic.h"

namespace semcep::jni {

// Unwinds the C++ frames while a Java exception waits.
struct Thrown {};

// The Java side of one native call.
class Java {
 public:
  explicit Java(JNIEnv* env, jobject receiver = nullptr) : env_(env), receiver_(receiver) {}

  void read(jbyteArray array, jint size, std::string& into) const {
    into.resize(size);
    env_->GetByteArrayRegion(array, 0, size, reinterpret_cast<jbyte*>(into.data()));
    check();
  }

  [[nodiscard]] std::string text(jbyteArray array) const {
    std::string bytes;
    if (array != nullptr) read(array, env_->GetArrayLength(array), bytes);
    return bytes;
  }

  // A null is empty.
  [[nodiscard]] std::vector<std::string> texts(jobjectArray arrays) const {
    std::vector<std::string> all(env_->GetArrayLength(arrays));
    for (std::size_t at = 0; at < all.size(); ++at) {
      jobject array = env_->GetObjectArrayElement(arrays, static_cast<jsize>(at));
      all[at] = text(static_cast<jbyteArray>(array));
      env_->DeleteLocalRef(array);
    }
    return all;
  }

  // Calls Native.Receiver.take.
  void give(std::size_t number, std::int64_t time, std::string_view bytes) {
    if (take_ == nullptr) take_ = method("take", "(IJ[B)V");
    jbyteArray array = array_of(bytes);
    env_->CallVoidMethod(receiver_, take_, static_cast<jint>(number), static_cast<jlong>(time), array);
    env_->DeleteLocalRef(array);
    check();
  }

  // Calls Native.Receiver.takeRow.
  void give_row(const std::vector<std::string>& fields) const {
    env_->PushLocalFrame(static_cast<jint>(fields.size()) + 2);
    check();
    jobjectArray row =
        env_->NewObjectArray(static_cast<jsize>(fields.size()), env_->FindClass("[B"), nullptr);
    check();
    for (jsize at = 0; const std::string& field : fields)
      env_->SetObjectArrayElement(row, at++, array_of(field));
    env_->CallVoidMethod(receiver_, method("takeRow", "([[B)V"), row);
    env_->PopLocalFrame(nullptr);
    check();
  }

  // Calls Transcriber.Text.read.
  [[nodiscard]] std::string fetch(std::uint64_t offset, std::size_t size) const {
    jobject array = env_->CallObjectMethod(receiver_, method("read", "(JI)[B"), static_cast<jlong>(offset),
                                           static_cast<jint>(size));
    check();
    std::string bytes = text(static_cast<jbyteArray>(array));
    env_->DeleteLocalRef(array);
    return bytes;
  }

  // Runs `action`, and turns what it throws into a Java exception.
  template <class Action>
  auto guarded(Action action) noexcept -> decltype(action()) {
    try {
      return action();
    } catch (const Thrown&) {  // it is on its way already
    } catch (const model::Error& error) {
      raise(error.what(), error.exit_status());
    } catch (const std::bad_alloc&) {
      raise("there is too little memory outside the Java heap", 1);
    } catch (const std::exception& error) {
      raise(error.what(), 1);
    } catch (...) {
      raise("the engine has failed", 1);
    }
    return decltype(action())();
  }

 private:
  void check() const {
    if (env_->ExceptionCheck() != JNI_FALSE) throw Thrown();
  }

  [[nodiscard]] jmethodID method(const char* name, const char* signature) const {
    jclass type = env_->GetObjectClass(receiver_);
    jmethodID found = env_->GetMethodID(type, name, signature);
    env_->DeleteLocalRef(type);
    check();
    return found;
  }

  [[nodiscard]] jbyteArray array_or_null(std::string_view bytes) const noexcept {
    const auto size = static_cast<jsize>(bytes.size());
    jbyteArray array = env_->NewByteArray(size);
    if (array != nullptr)
      env_->SetByteArrayRegion(array, 0, size, reinterpret_cast<const jbyte*>(bytes.data()));
    return array;
  }

  [[nodiscard]] jbyteArray array_of(std::string_view bytes) const {
    if (bytes.size() > std::numeric_limits<jsize>::max()) {
      throw model::DataError("a key group has more than the 2 GiB that fit into a Java array",
                             "shorten the window or the delay, or raise pipeline.max-parallelism");
    }
    jbyteArray array = array_or_null(bytes);
    check();
    return array;
  }

  // A step that fails leaves an exception of its own.
  void raise(std::string_view message, int status) const noexcept {
    if (env_->ExceptionCheck() != JNI_FALSE) return;
    jclass type = env_->FindClass("semcep/flink/runtime/Native");
    jmethodID fail = type == nullptr ? nullptr : env_->GetStaticMethodID(type, "fail", "([BI)V");
    jbyteArray text = fail == nullptr ? nullptr : array_or_null(message);
    if (text != nullptr) env_->CallStaticVoidMethod(type, fail, text, static_cast<jint>(status));
  }

  JNIEnv* env_;
  jobject receiver_;
  jmethodID take_ = nullptr;
};

}  // namespace semcep::jni
