#include "host/save/codec.h"

#include "host/save/hash.h"
#include "model/errors.h"

namespace droves {

void Decoder::fail(const std::string& /*cause*/) const {
  throw MachineError("a record of the lab's is cut short");
}

uint64_t Decoder::read_count(size_t least_item_bytes) {
  const auto count = next<uint64_t>();
  if (count > left_ / least_item_bytes) fail("a list is longer than the contents");
  return count;
}

bool ends_with_checksum(std::string_view bytes) {
  const size_t checked = bytes.size() - sizeof(uint64_t);
  return hash_bytes(bytes.substr(0, checked)) == from_bytes<uint64_t>(bytes.substr(checked));
}

}  // namespace droves
