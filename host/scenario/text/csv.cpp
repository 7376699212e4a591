#include "host/scenario/text/csv.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "host/scenario/limits.h"
#include "host/scenario/text/encoding.h"

namespace droves::loader {
namespace {

void trim(std::string& text) {
  constexpr std::string_view kHardSpace = "\xc2\xa0";
  size_t kept = 0;
  for (size_t at = 0; at < text.size(); ++kept) {
    const bool is_hard = text[at] == kHardSpace[0] && text[at + 1] == kHardSpace[1];
    text[kept] = is_hard ? ' ' : text[at];
    at += is_hard ? kHardSpace.size() : 1;
  }
  text.resize(kept);
  text.erase(text.find_last_not_of(" \t") + 1);
  text.erase(0, text.find_first_not_of(" \t"));
}

/// The commonest of the three in the first row, outside quoted cells.
char separator_of(std::string_view text) {
  constexpr std::string_view kSigns = ",;\t";
  std::array<size_t, kSigns.size()> counts = {};
  bool is_quoted = false;
  bool may_open = true;  // Elsewhere than at a cell's start, a quote is just a letter.
  for (const char letter : text.substr(std::min(text.find_first_not_of(" \n"), text.size()))) {
    if (letter == '"' && may_open) is_quoted = !is_quoted;
    if (is_quoted) continue;
    if (letter == '\n') break;
    const size_t sign = kSigns.find(letter);
    if (sign != std::string_view::npos) ++counts[sign];
    if (letter != ' ' && letter != '"') may_open = sign != std::string_view::npos;
  }
  return kSigns[std::ranges::max_element(counts) - counts.begin()];
}

}  // namespace

CsvReader::CsvReader(std::string_view bytes, std::string file) : file_(std::move(file)) {
  if (bytes.starts_with("PK\3\4") || bytes.starts_with("\xd0\xcf\x11\xe0")) {
    throw InputError({file_}, "this is a spreadsheet's own file: save it as CSV");
  }
  text_ = decode(bytes, file_) + '\n';
  if (text_.starts_with("sep=") && text_.size() > 5 && text_[5] == '\n') {
    separator_ = text_[4];
    while (line_ == 1) take();
    return;
  }
  separator_ = separator_of(text_);
}

char CsvReader::take() {
  const char letter = text_[next_++];
  if (letter == '\n') {
    ++line_;
    column_ = 1;
  } else if (!continues_character(letter)) {
    ++column_;
  }
  return letter;
}

void CsvReader::read_quoted(Cell& cell) {
  take();
  while (next_ + 1 < text_.size()) {
    const char letter = take();
    if (letter == '"' && text_[next_] != '"') return;
    cell.text += letter == '"' ? take() : letter;
  }
  throw InputError(locate(cell), "this quote is never closed");
}

/// Stops before the separator that ends the cell.
Cell CsvReader::next_cell() {
  while (text_[next_] == ' ') take();
  Cell cell = {"", line_, column_};
  if (text_[next_] == '"') read_quoted(cell);
  while (text_[next_] != separator_ && text_[next_] != '\n') cell.text += take();
  trim(cell.text);
  return cell;
}

uint64_t CsvReader::filled_lines_left() const {
  uint64_t lines = 0;
  bool is_filled = false;
  for (const char letter : std::string_view(text_).substr(next_)) {
    lines += letter == '\n' && is_filled ? 1 : 0;
    is_filled = letter != '\n' && (is_filled || (letter != separator_ && letter != ' '));
  }
  return lines;
}

std::vector<Cell> CsvReader::next_row() {
  std::vector<Cell> row;
  while (row.empty() && next_ < text_.size()) {
    do {
      Cell cell = next_cell();
      if (row.size() < limits::kTableColumns) {
        row.push_back(std::move(cell));
      } else if (!cell.text.empty()) {
        throw InputError(locate(cell),
                         fmt::format("a table can have at most {} columns", limits::kTableColumns));
      }
    } while (take() != '\n');
    while (!row.empty() && row.back().text.empty()) row.pop_back();
  }
  return row;
}

}  // namespace droves::loader
