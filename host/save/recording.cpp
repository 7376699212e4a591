#include "host/save/recording.h"

#include <fmt/format.h>

#include "host/save/hash.h"
#include "host/save/serialise.h"

namespace droves {
namespace {

constexpr FileHeader kRecordingHeader = {"\211DROVIN\n", 2};

class RecordingDecoder : public Decoder {
 public:
  using Decoder::Decoder;

  [[noreturn]] void fail(const std::string& cause) const final {
    throw InputError({}, "the recording is not valid: " + cause);
  }
};

/// Takes one recording off the front of `bytes`, and returns a decoder for its contents.
RecordingDecoder take_recording(std::string_view& bytes) {
  RecordingDecoder in(bytes);
  if (!kRecordingHeader.matches(bytes)) in.fail("it does not begin as a recording does");
  in.take(kRecordingHeader.size());
  const uint32_t version = kRecordingHeader.version_of(bytes);
  if (kRecordingHeader.has_unknown_version(bytes)) {
    in.fail(fmt::format("it has format version {}, and this library reads versions 1 to {}",
                        version, kRecordingHeader.version));
  }
  const std::string_view contents = in.take(in.next<uint64_t>());
  in.take(sizeof(uint64_t));
  const size_t length = bytes.size() - in.left();
  if (!ends_with_checksum(bytes.substr(0, length))) in.fail("its checksum does not match");
  bytes.remove_prefix(length);
  return RecordingDecoder(contents, version);
}

/// A recording may come from another player, who must not be able to change the scenario.
bool is_input(const Command& command) {
  return is_setting(command) || std::holds_alternative<SetVar>(command) ||
         std::holds_alternative<SetValue>(command) || std::holds_alternative<MoveAgent>(command) ||
         std::holds_alternative<Order>(command) || std::holds_alternative<Spawn>(command) ||
         std::holds_alternative<SetValues>(command) || std::holds_alternative<Kill>(command);
}

}  // namespace

std::string encode_recording(std::span<const LoggedCommand> inputs) {
  if (inputs.empty()) return {};
  const std::string bytes = kRecordingHeader.bytes() + to_bytes(to_bytes(kRulesRevision, inputs));
  return bytes + to_bytes(hash_bytes(bytes));
}

Recordings decode_recordings(std::string_view bytes) {
  Recordings all;
  while (!bytes.empty()) {
    RecordingDecoder in = take_recording(bytes);
    const uint32_t revision = in.reads_version(1) ? 1 : in.next<uint32_t>();
    if (revision == 0) in.fail("it has no revision of the rules");
    all.revisions.insert(revision);
    auto log = in.next<std::vector<LoggedCommand>>();
    check_log_order(in, log);
    for (LoggedCommand& input : log) {
      if (!is_input(input.command)) in.fail("it has a command that no game can give");
      all.inputs.push_back(std::move(input));
    }
    if (in.left() != 0) in.fail("it goes on past its end");
  }
  return all;
}

}  // namespace droves
