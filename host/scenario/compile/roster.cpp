#include "host/scenario/compile/roster.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "host/format/text.h"
#include "host/scenario/compile/names.h"
#include "host/scenario/compile/section.h"
#include "host/scenario/keys.h"
#include "host/scenario/limits.h"
#include "host/scenario/text/csv.h"
#include "host/scenario/text/encoding.h"
#include "host/scenario/text/tokens.h"
#include "model/dna.h"

namespace droves::loader {
namespace {

/// An exact match, or else one in another case. The list's size if there is neither.
size_t index_among(const Words& words, std::string_view word) {
  auto found = std::ranges::find(words, word);
  if (found == words.end()) {
    found = std::ranges::find_if(words, [&](std::string_view other) {
      return std::ranges::equal(word, other, {}, lower_case, lower_case);
    });
  }
  return static_cast<size_t>(found - words.begin());
}

/// Two texts that look alike differ if only one has an accent as a character of its own.
bool has_combining_accent(std::string_view text) {
  return text.find_first_of("\xcc\xcd") != std::string_view::npos;
}

class RosterReader {
 public:
  RosterReader(Context& context, KindId kind, const Attachment& file)
      : context_(context),
        kind_(context.model.kinds[kind]),
        symbols_(context.symbols.kinds[kind]),
        csv_(file.bytes, file.name),
        file_(file.name),
        names_(context.roster_names[kind] = {file.name, file.is_stored}) {
    for (uint32_t link = 0; link < kind_.links.size(); ++link) {
      if (kind_.links[link].is_stored() && !kind_.links[link].is_hidden) links_.push_back(link);
    }
    for (const Kind& holder : context.model.kinds)
      is_linked_to_ = is_linked_to_ || std::ranges::count(holder.links, kind, &Link::of) != 0;
  }

  Roster read() {
    read_header();
    for (std::vector<Cell> row; !(row = csv_.next_row()).empty(); ++roster_.rows) {
      if (row.size() > header_.size()) {
        errors_.add("", row[header_.size()], [&] {
          return fmt::format(
              "this row has {} cells, and the header {}; a decimal takes a point, "
              "unless semicolons part the cells",
              row.size(), header_.size());
        });
      }
      row.resize(header_.size());
      check_not_a_total(row[0]);
      for (place_ = 0; place_ < row.size(); ++place_) {
        if (const std::optional<size_t> column = columns_[place_]) take(*column, row[place_]);
      }
    }
    for (const auto& [location, message] : errors_.summary(file_))
      context_.diagnostics.error(location, message);
    check_marks();
    return std::move(roster_);
  }

 private:
  // Columns are numbered as the kind's slots are, then these, and then its stored links.
  enum Extra : uint8_t { kAge, kGeneration, kId, kDna, kFirstLink };

  struct Mark {
    bool is_decimal = false;       ///< Some number proves that it is the decimal mark.
    std::optional<Cell> doubtful;  ///< The first in which it could group thousands.
  };

  void error(const Cell& cell, std::string message) {
    context_.diagnostics.error(csv_.locate(cell), std::move(message));
  }

  /// Of a cell in the column that is being read.
  template <class Explain>
  void refuse(const Cell& cell, const Explain& explain) {
    errors_.add(header_[place_].text, cell, explain);
  }

  void read_header() {
    header_ = csv_.next_row();
    is_dump_ = std::ranges::count(header_, "action", &Cell::text) != 0 && header_[0].text == "id";
    names_.is_saved = names_.is_saved || is_dump_;
    const std::vector<std::string> names = column_names();
    const Words known(names.begin(), names.end());
    for (const Cell& cell : header_) columns_.push_back(column_for(cell, known));
    if (std::ranges::count(columns_, std::optional<size_t>()) == std::ssize(columns_)) {
      throw InputError({file_, header_.empty() ? 0 : header_[0].line},
                       fmt::format("the first row must name the columns, with no title above it: "
                                   "x, y, dna, or vars, genes and links of '{}'",
                                   kind_.name));
    }
    require_room(header_.front());
    if (is_linked_to_ && std::ranges::count(columns_, kind_.slots.size() + kId) != 0)
      names_.ids.emplace();
  }

  /// A spreadsheet's row of sums would start one more agent, if its caption were not read.
  void check_not_a_total(const Cell& first) {
    const Words captions = {"total", "totals", "subtotal", "grand total"};
    const bool is_read = columns_[0] && *columns_[0] != kind_.slots.size() + kId;
    if (is_read || names_.is_saved || index_among(captions, first.text) == captions.size()) return;
    errors_.add("", first, [&] {
      return fmt::format("each row starts an agent, and this one is headed '{}': delete it",
                         first.text);
    });
  }

  /// A short row is filled up, so a small file can make a large table.
  void require_room(const Cell& header) {
    const uint64_t lines = csv_.filled_lines_left();
    const bool has_dna = std::ranges::count(columns_, kind_.slots.size() + kDna) != 0;
    context_.table_cells +=
        lines * (columns_.size() + (has_dna ? dna::words_for(kind_.dna.start.size()) : 0));
    if (lines > limits::kCells)
      throw InputError(csv_.locate(header),
                       fmt::format("the table has more than {} rows", limits::kCells));
    if (context_.table_cells > limits::kTableCells)
      throw InputError(
          csv_.locate(header),
          fmt::format("the scenario's tables have more than {} cells", limits::kTableCells));
  }

  /// As in a dump, where the plain names are taken.
  std::vector<std::string> column_names() const {
    std::vector<std::string> names;
    const auto add = [&](const std::string& name) {
      names.push_back(name == "action" || name == "dna" ? "values." + name : name);
    };
    for (const Slot& slot : kind_.slots) add(slot.name);
    names.insert(names.end(), {"age", "generation", "id", kind_.dna.start.empty() ? "" : "dna"});
    for (const uint32_t link : links_) add(kind_.links[link].name);
    return names;
  }

  void warn_of_unread(const Cell& cell, const std::string& name, const Words& known) {
    if (name[0] == '#' || !context_.diagnostics.has_room_to_warn()) return;
    const auto link = std::ranges::find(kind_.links, name, &Link::declared_name);
    if (link != kind_.links.end() && link->parts > 1) {
      return context_.diagnostics.warn(csv_.locate(cell),
                                       "the column '{}' is ignored, as a link to a trait has a "
                                       "column for each kind, such as '{}'",
                                       cell.text, link->name);
    }
    const bool is_worked_out = name == "action" || has_value(symbols_, name);
    if (is_worked_out && is_dump_) return;
    context_.diagnostics.warn(
        csv_.locate(cell),
        "the column '{}' is ignored, as '{}' {} (head a column of notes with '#'){}", cell.text,
        kind_.name, is_worked_out ? "works that out" : "has no such var",
        is_worked_out ? "" : suggestion(name, known));
  }

  /// Empty for one that is not read.
  std::optional<size_t> column_for(const Cell& cell, const Words& known) {
    std::string name = cell.text;
    std::erase(name, '\'');
    if (name.empty()) return std::nullopt;
    const size_t column = index_among(known, name);
    if (column == known.size()) {
      warn_of_unread(cell, name, known);
      return std::nullopt;
    }
    if (std::ranges::count(columns_, column) == 0) return column;
    error(cell, fmt::format("there are two columns named '{}'", cell.text));
    return std::nullopt;
  }

  void take(size_t column, const Cell& cell) {
    if (column < kind_.slots.size())
      return roster_.slots[static_cast<uint32_t>(column)].push_back(
          value_of(kind_.slots[column], cell));
    const size_t extra = column - kind_.slots.size();
    if (extra >= kFirstLink) return names_.links[links_[extra - kFirstLink]].push_back(cell);
    if (extra == kId) {
      if (names_.ids) names_.ids->push_back(cell);
      return;
    }
    if (extra == kDna) return take_dna(cell);
    const std::optional<double> count = cell.text.empty() ? 0 : parse(cell.text);
    const bool fits = count && *count >= 0 && *count <= UINT32_MAX && *count == std::floor(*count);
    if (count) note_mark(cell);
    if (!fits) {
      refuse(cell, [&] {
        return fmt::format("'{}' is not a number of {}, which is a whole number from 0 up",
                           cell.text, extra == kAge ? "ticks lived" : "generations");
      });
    }
    (extra == kAge ? roster_.ages : roster_.generations)
        .push_back(fits ? static_cast<uint32_t>(*count) : 0);
  }

  std::optional<double> parse(std::string text) const {
    if (const size_t truth = index_among({"false", "true"}, text); truth < 2)
      return static_cast<double>(truth);
    if (csv_.has_decimal_commas()) std::ranges::replace(text, ',', '.');
    if (text.starts_with("\xe2\x88\x92")) text.replace(0, 3, "-");
    const char* first = text.data() + (text.starts_with('+') ? 1 : 0);
    double number = 0;
    const auto [end, status] = read_double(first, text.data() + text.size(), number);
    if (status != std::errc() || end != text.data() + text.size() || std::isinf(number) ||
        !fits_float(number))
      return std::nullopt;
    return number;
  }

  /// Where semicolons or tabs part the cells, `1.200` and `1,200` may each mean 1.2 or 1200.
  void note_mark(const Cell& cell) {
    const size_t at = cell.text.find_first_of(".,");
    if (at == std::string::npos || !csv_.has_decimal_commas()) return;
    const size_t lead = cell.text.find_first_of("0123456789");
    Mark& mark = marks_[cell.text[at] == ',' ? 1 : 0];
    if (lead >= at || at - lead > 3 || cell.text[lead] == '0' || cell.text.size() - at != 4) {
      mark.is_decimal = true;
    } else if (!mark.doubtful) {
      mark.doubtful = cell;
    }
  }

  void check_marks() {
    for (size_t i = 0; i < marks_.size(); ++i) {
      const std::optional<Cell>& cell = marks_[i].doubtful;
      if (!cell || marks_[i].is_decimal) continue;
      const std::string doubt = fmt::format("'{}' looks like grouped thousands", cell->text);
      if (marks_[1 - i].is_decimal) {
        error(*cell, doubt + ", since decimals here have another mark; do not group thousands");
      } else {
        context_.diagnostics.warn(csv_.locate(*cell), doubt + ", but is read as a decimal");
      }
    }
  }

  double number_in(const Cell& cell) {
    const std::optional<double> number = parse(cell.text);
    if (number) {
      note_mark(cell);
      return *number;
    }
    refuse(cell, [&] {
      const bool is_grouped = cell.text.find_first_of(", ") != std::string::npos &&
                              cell.text.find_first_not_of("0123456789,.- ") == std::string::npos;
      return fmt::format("'{}' is not a number that a var can hold; {}", cell.text,
                         is_grouped ? "write a decimal point, and do not group thousands"
                                    : "a blank cell keeps the start, and words need a 'label'");
    });
    return 0;
  }

  double value_of(const Slot& slot, const Cell& cell) {
    if (cell.text.empty()) return maths::nan();
    if (slot.list) {
      const LabelList& list = context_.symbols.lists[*slot.list];
      const Words labels(list.labels.begin(), list.labels.end());
      // A dump puts a quote before what a spreadsheet would take for a formula.
      const size_t index =
          index_among(labels, std::string_view(cell.text).substr(cell.text[0] == '\'' ? 1 : 0));
      if (index < labels.size()) return static_cast<double>(index);
      if (!parse(cell.text)) {
        refuse(cell, [&] {
          const bool mixes_accents =
              has_combining_accent(cell.text) != std::ranges::any_of(labels, has_combining_accent);
          return fmt::format("'{}' is not one of '{}'{}", cell.text, list.name,
                             mixes_accents && !is_ascii(cell.text)
                                 ? "; one file stores accents apart from their letters (NFD), and "
                                   "the other does not"
                                 : suggestion(cell.text, labels));
        });
        return 0;
      }
    }
    const double value = as_given(number_in(cell));
    warn_if_outside(slot, cell, static_cast<float>(value));
    return value + 0.0;
  }

  void warn_if_outside(const Slot& slot, const Cell& cell, float value) {
    const World& world = context_.model.world;
    const bool is_place = slot.role == Slot::Role::X || slot.role == Slot::Role::Y;
    const float low = is_place ? 0 : value_at_load(context_, slot.min).value_or(value);
    const float high =
        value_at_load(context_, is_place ? (slot.role == Slot::Role::X ? world.width : world.height)
                                         : slot.max)
            .value_or(value);
    if ((value >= low && value <= high) || !warned_.insert(slot.name).second) return;
    context_.diagnostics.warn(csv_.locate(cell),
                              "{} is outside the bounds of '{}', and will be brought inside them",
                              cell.text, slot.name);
  }

  void take_dna(const Cell& cell) {
    std::vector<uint8_t> letters = kind_.dna.start;
    if (cell.text.find_first_not_of("ACGTacgt") != std::string::npos ||
        ((!cell.text.empty() || kind_.dna.is_random) && cell.text.size() != letters.size())) {
      refuse(cell, [&] {
        return fmt::format("the DNA of '{}' is {} of the letters A, C, G and T", kind_.name,
                           letters.size());
      });
    } else {
      std::ranges::transform(cell.text, letters.begin(), [](char letter) {
        return static_cast<uint8_t>(std::string_view("ACGTacgt").find(letter) % 4);
      });
    }
    roster_.dna.resize(dna::words_for(letters.size()));
    for (std::vector<uint32_t>& words : roster_.dna) words.push_back(0);
    for (size_t i = 0; i < letters.size(); ++i) {
      roster_.dna[i / dna::kLettersPerWord].back() |= uint32_t{letters[i]}
                                                      << 2 * (i % dna::kLettersPerWord);
    }
  }

  Context& context_;
  const Kind& kind_;
  const KindSymbols& symbols_;
  CsvReader csv_;
  std::string file_;
  RosterNames& names_;
  std::vector<uint32_t> links_;  ///< Those that are stored.
  std::vector<Cell> header_;
  bool is_dump_ = false;
  bool is_linked_to_ = false;
  std::vector<std::optional<size_t>> columns_;
  size_t place_ = 0;  ///< In the row, of the cell that is being read.
  ColumnErrors errors_;
  std::set<std::string> warned_;
  std::array<Mark, 2> marks_;  ///< The point and the comma.
  Roster roster_;
};

}  // namespace

std::vector<Diagnostic> ColumnErrors::summary(const std::string& file, bool has_columns) const {
  std::vector<Diagnostic> all;
  for (const auto& [heading, error] : errors_) {
    std::string message = error.cause + (error.cause.ends_with('?') ? "" : ".");
    if (!has_columns) {
      message =
          fmt::format("cannot set '{}', taking each object as a row: {}", heading, error.cause);
    } else if (heading.empty()) {
      message = error.rows > 1 ? fmt::format("{} {} rows are at fault", message, error.rows)
                               : error.cause;
    } else {
      message +=
          fmt::format(" The column '{0}' has {1} such cell{2}; to leave it unread, head it '# {0}'",
                      heading, error.rows, error.rows == 1 ? "" : "s");
    }
    all.push_back({{file, error.cell.line, error.cell.column}, std::move(message)});
  }
  return all;
}

Roster read_roster(const Table& start, Context& context, KindId kind) {
  start.allow(keys::kStart);
  const Value* name = start.find("file");
  if (name == nullptr)
    context.diagnostics.error(start.location(), "'start' is a number, or { file = \"NAME.csv\" }");
  if (name == nullptr || !expect(*name, Value::Type::Text, context.diagnostics)) return {};
  const std::optional<Attachment> file = context.attachments.open(*name, context.diagnostics);
  if (!file) return {};
  return RosterReader(context, kind, *file).read();
}

}  // namespace droves::loader
