#include "host/save/recording.h"

#include <fmt/format.h>

#include "host/save/hash.h"
#include "host/save/serialise.h"

namespace droves {
namespace {

constexpr std::string_view kRecordingSignature = "\211DROVIN\n";
constexpr uint32_t kRecordingVersion = 2;

class RecordingReader {
 public:
  explicit RecordingReader(std::string_view bytes, uint32_t version = kRecordingVersion)
      : left_(bytes), version_(version) {}

  uint32_t version() const { return version_; }
  std::string_view left() const { return left_; }

  std::string_view take(uint64_t size) {
    if (size > left_.size()) fail("it ends early");
    const std::string_view taken = left_.substr(0, size);
    left_.remove_prefix(size);
    return taken;
  }

  template <std::unsigned_integral Word>
  Word word() {
    return word_at<Word>(take(sizeof(Word)));
  }

  size_t count(size_t least_item_bytes) {
    const auto length = word<uint64_t>();
    if (length > left_.size() / least_item_bytes) fail("a list is longer than the contents");
    return length;
  }

  std::string text() { return std::string(take(count(1))); }

  template <std::unsigned_integral Word>
  std::vector<Word> column() {
    std::vector<Word> values(count(sizeof(Word)));
    for (Word& value : values) value = word<Word>();
    return values;
  }

  [[noreturn]] static void fail(const std::string& cause) {
    throw InputError({}, "the recording is not valid: " + cause);
  }

 private:
  std::string_view left_;
  uint32_t version_;
};

RecordingReader take_contents(RecordingReader& in) {
  const std::string_view all = in.left();
  if (!kRecordingSignature.starts_with(all.substr(0, kRecordingSignature.size())))
    RecordingReader::fail("it does not begin as a recording does");
  in.take(kRecordingSignature.size());
  const auto version = in.word<uint32_t>();
  if (version == 0 || version > kRecordingVersion) {
    RecordingReader::fail(
        fmt::format("it has format version {}, and this library reads versions 1 to {}", version,
                    kRecordingVersion));
  }
  const std::string_view contents = in.take(in.word<uint64_t>());
  const uint64_t checksum = hash_bytes(all.substr(0, all.size() - in.left().size()));
  if (in.word<uint64_t>() != checksum) RecordingReader::fail("its checksum does not match");
  return RecordingReader(contents, version);
}

/// A recording may come from another player, who must not be able to change the scenario.
bool is_input(const Command& command) {
  return is_setting(command) || std::holds_alternative<SetVar>(command) ||
         std::holds_alternative<SetValue>(command) || std::holds_alternative<MoveAgent>(command) ||
         std::holds_alternative<Order>(command) || std::holds_alternative<Spawn>(command) ||
         std::holds_alternative<Kill>(command);
}

}  // namespace

std::string encode_recording(std::span<const LoggedCommand> inputs) {
  if (inputs.empty()) return {};
  std::string contents;
  Encoder out([&](std::string_view bytes) { contents += bytes; });
  out.word(kRulesRevision);
  stored::put_log(out, inputs);
  out.flush();

  std::string bytes(kRecordingSignature);
  append_word(bytes, kRecordingVersion);
  append_word<uint64_t>(bytes, contents.size());
  bytes += contents;
  append_word(bytes, hash_bytes(bytes));
  return bytes;
}

Recordings decode_recordings(std::string_view bytes) {
  Recordings all;
  for (RecordingReader in(bytes); !in.left().empty();) {
    RecordingReader contents = take_contents(in);
    const uint32_t revision = contents.version() == 1 ? 1 : contents.word<uint32_t>();
    if (revision == 0) RecordingReader::fail("it has no revision of the rules");
    all.revisions.insert(revision);
    for (LoggedCommand& input : stored::get_log(contents)) {
      if (!is_input(input.command)) RecordingReader::fail("it has a command that no game can give");
      all.inputs.push_back(std::move(input));
    }
    if (!contents.left().empty()) RecordingReader::fail("it goes on past its end");
  }
  return all;
}

}  // namespace droves
