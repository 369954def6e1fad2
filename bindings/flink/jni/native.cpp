// The functions of semcep.flink.runtime.Native. Several class loaders share them, so they keep nothing of
// Java's between calls.
#include <array>
#include <bit>
#include <mutex>
#include <utility>

#include "bindings/flink/jni/description.h"
#include "bindings/flink/jni/java.h"
#include "engine/shard/router.h"
#include "engine/shard/shard.h"
#include "engine/shard/transcriber.h"
#include "model/batch.h"

namespace semcep::jni {
namespace {

using engine::shard::Router;
using engine::shard::Shard;
using engine::shard::Transcriber;

// From names and values in turn, as Options.java has them.
engine::RunOptions options_of(const std::vector<std::string>& words) {
  engine::RunOptions options;
  for (std::size_t at = 0; at + 1 < words.size(); at += 2) {
    const std::string& name = words[at];
    const std::string& value = words[at + 1];
    if (name == "program") {
      options.program = value;
    } else if (name == "text") {
      options.program_text = value;
    } else if (name == "input") {
      options.inputs.push_back(value);
    } else if (name == "kb") {
      options.knowledge.push_back(value);
    } else if (name == "param") {
      const std::size_t equals = value.find('=');
      options.params[value.substr(0, equals)] = value.substr(equals + 1);
    } else if (name == "emit") {
      options.emit.push_back(value);
    } else if (name == "plan") {
      options.plan = value;
    } else if (name == "max-memory") {
      options.max_memory = std::stoull(value);
    } else if (name == "close-windows") {
      options.close_windows = true;
    } else {
      throw std::logic_error("the native library has no option " + name);
    }
  }
  return options;
}

// What a handle stands for: one of a transcriber, a router and a shard. Notes and rejects wait until a call
// ends, since the engine's own threads may have some.
class Part {
 public:
  explicit Part(const std::vector<std::string>& words) : options(options_of(words)) {
    options.skip_rejects = true;  // Java decides whether one ends the job
    options.notify = [this](const std::string& note) { tell({"note", note}); };
    options.on_reject = [this](const model::Reject& each) {
      tell({"reject", each.source, std::to_string(each.line), each.reason, each.hint, each.record});
    };
  }

  void hand_over_rows(const Java& to) {
    std::unique_lock lock(mutex_);
    const std::vector<Row> rows = std::exchange(rows_, {});
    lock.unlock();
    for (const Row& row : rows) to.give_row(row);
  }

 private:
  void tell(Row row) {
    const std::lock_guard lock(mutex_);
    rows_.push_back(std::move(row));
  }

  // These outlive the members below, which may tell something as they end.
  std::mutex mutex_;
  std::vector<Row> rows_;

 public:
  engine::RunOptions options;
  Java* java = nullptr;  // of the call at hand
  std::string input;
  std::optional<Transcriber> transcriber;
  std::optional<Router> router;
  std::optional<Shard> shard;
};

template <class Action>
void call(JNIEnv* env, jlong handle, jobject receiver, Action action) {
  Java java(env, receiver);
  java.guarded([&] {
    Part& part = *std::bit_cast<Part*>(handle);
    part.java = &java;
    action(part, java);
    part.hand_over_rows(java);
  });
}

}  // namespace

extern "C" {

JNIEXPORT jlong Java_semcep_flink_runtime_Native_create(JNIEnv* env, jclass, jobjectArray options) {
  Java java(env);
  return java.guarded([&] { return std::bit_cast<jlong>(new Part(java.texts(options))); });
}

JNIEXPORT void Java_semcep_flink_runtime_Native_destroy(JNIEnv*, jclass, jlong handle) {
  delete std::bit_cast<Part*>(handle);
}

JNIEXPORT void Java_semcep_flink_runtime_Native_describe(JNIEnv* env, jclass, jlong handle,
                                                         jobject receiver) {
  call(env, handle, receiver, [](Part& part, Java& java) {
    for (const Row& row : describe_program(part.options)) java.give_row(row);
  });
}

JNIEXPORT void Java_semcep_flink_runtime_Native_describeKafkaUrl(JNIEnv* env, jclass, jobject receiver,
                                                                 jbyteArray url) {
  Java java(env, receiver);
  java.guarded([&] {
    for (const Row& row : describe_kafka_url(java.text(url))) java.give_row(row);
  });
}

JNIEXPORT jlong Java_semcep_flink_runtime_Native_parseDuration(JNIEnv* env, jclass, jbyteArray text) {
  Java java(env);
  return java.guarded([&]() -> jlong { return model::parse_duration(java.text(text)).value_or(-1); });
}

JNIEXPORT void Java_semcep_flink_runtime_Native_openTranscriber(JNIEnv* env, jclass, jlong handle,
                                                                jobject receiver, jbyteArray stream) {
  call(env, handle, receiver,
       [&](Part& part, Java& java) { part.transcriber.emplace(part.options, java.text(stream)); });
}

JNIEXPORT void Java_semcep_flink_runtime_Native_transcribe(JNIEnv* env, jclass, jlong handle,
                                                           jobject receiver, jbyteArray message,
                                                           jbyteArray source, jlong line, jlong rank,
                                                           jlong arrival, jbyteArray topic, jbyteArray key) {
  call(env, handle, receiver, [&](Part& part, Java& java) {
    const auto transcript = part.transcriber->transcribe(
        java.text(message), {java.text(source), static_cast<std::uint64_t>(line),
                             static_cast<std::uint64_t>(rank), arrival, java.text(topic), java.text(key)});
    java.give(0, transcript.newest, transcript.records);
  });
}

JNIEXPORT jboolean Java_semcep_flink_runtime_Native_transcribePiece(JNIEnv* env, jclass, jlong handle,
                                                                    jobject receiver, jobject text,
                                                                    jbyteArray name, jint number,
                                                                    jlong max_delay, jint piece_size,
                                                                    jlongArray numbers) {
  engine::shard::FilePlace place;
  call(env, handle, receiver, [&](Part& part, Java& java) {
    engine::shard::File file{java.text(name), static_cast<std::uint64_t>(number), max_delay,
                             static_cast<std::size_t>(piece_size)};
    if (max_delay < 0) file.max_delay.reset();
    std::array<jlong, 3> saved{};
    env->GetLongArrayRegion(numbers, 0, saved.size(), saved.data());
    place = {static_cast<std::uint64_t>(saved[0]), static_cast<std::uint64_t>(saved[1]), saved[2]};
    const Java reader(env, text);
    const auto transcript = part.transcriber->transcribe(
        file, place, [&](std::uint64_t offset, std::size_t size) { return reader.fetch(offset, size); });
    saved = {static_cast<jlong>(place.offset), static_cast<jlong>(place.line), place.newest};
    env->SetLongArrayRegion(numbers, 0, saved.size(), saved.data());
    java.give(0, transcript.newest, transcript.records);
  });
  return static_cast<jboolean>(place.is_end);
}

JNIEXPORT void Java_semcep_flink_runtime_Native_openRouter(JNIEnv* env, jclass, jlong handle,
                                                           jobject receiver, jint key_groups) {
  call(env, handle, receiver, [&](Part& part, Java&) { part.router.emplace(part.options, key_groups); });
}

JNIEXPORT jlong Java_semcep_flink_runtime_Native_route(JNIEnv* env, jclass, jlong handle, jobject receiver,
                                                       jbyteArray records, jint size, jlong watermark) {
  model::Time newest = model::kDawn;
  call(env, handle, receiver, [&](Part& part, Java& java) {
    java.read(records, size, part.input);
    newest = part.router->route(part.input, watermark, [&](std::size_t key_group, std::string_view parcel) {
      java.give(key_group, model::kDawn, parcel);
    });
  });
  return newest;
}

JNIEXPORT void Java_semcep_flink_runtime_Native_openShard(JNIEnv* env, jclass, jlong handle, jobject receiver,
                                                          jobjectArray states) {
  call(env, handle, receiver, [&](Part& part, Java& java) {
    std::vector<std::string> all = java.texts(states);
    Shard::States saved;
    for (std::size_t key_group = 0; key_group < all.size(); ++key_group) {
      if (!all[key_group].empty()) saved[key_group] = std::move(all[key_group]);
    }
    part.shard.emplace(part.options, all.size(), saved,
                       [&part](std::size_t output, model::Time time, std::string_view json) {
                         part.java->give(output, time, json);
                       });
  });
}

JNIEXPORT void Java_semcep_flink_runtime_Native_take(JNIEnv* env, jclass, jlong handle, jobject receiver,
                                                     jint key_group, jbyteArray records) {
  call(env, handle, receiver, [&](Part& part, Java& java) {
    java.read(records, env->GetArrayLength(records), part.input);
    part.shard->take(key_group, part.input);
  });
}

JNIEXPORT void Java_semcep_flink_runtime_Native_advance(JNIEnv* env, jclass, jlong handle, jobject receiver,
                                                        jlong time) {
  call(env, handle, receiver, [&](Part& part, Java&) { part.shard->advance(time); });
}

JNIEXPORT void Java_semcep_flink_runtime_Native_finish(JNIEnv* env, jclass, jlong handle, jobject receiver,
                                                       jlong newest) {
  call(env, handle, receiver, [&](Part& part, Java&) { part.shard->finish(newest); });
}

JNIEXPORT void Java_semcep_flink_runtime_Native_save(JNIEnv* env, jclass, jlong handle, jobject receiver,
                                                     jint first, jint last) {
  call(env, handle, receiver, [&](Part& part, Java& java) {
    for (const auto& [key_group, state] : part.shard->save(first, last))
      java.give(key_group, model::kDawn, state);
  });
}

}  // extern "C"

}  // namespace semcep::jni
