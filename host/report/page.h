// Builds an HTML report as one file that needs no other, and no network. All strings are escaped.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/format/text.h"

namespace droves::report {

/// For HTML and XML alike, in an element or in an attribute's double quotes.
std::string markup_text(std::string_view text);

enum class Tone : uint8_t { Plain, Good, Bad };

struct Series {
  struct Band {
    std::vector<double> low;
    std::vector<double> high;
  };

  std::string name;
  std::string style = "line";  ///< Or "marks", "steps", "dots" or "bars".
  std::vector<double> x = {};
  std::vector<double> y = {};  ///< NaN is a gap.
  std::vector<Band> bands = {};
};

/// A dashed line through a chart.
struct ReferenceLine {
  std::string label;
  double value = 0;
  bool is_vertical = false;
};

struct Legend {
  std::string title = {};
  /// Or "mended", whose first colour is the warning one, or "ordered", for two to five values.
  std::string palette = "distinct";
};

struct Chart {
  std::string title;
  std::string x_label;
  std::string y_label = {};
  bool is_share = false;  ///< y runs from 0 to 1, and shows as a percentage.
  bool is_log_x = false;
  bool is_count = false;  ///< y begins at 0.
  Legend legend = {};
  std::vector<Series> series = {};
  std::vector<ReferenceLine> reference_lines = {};
  std::vector<double> zone = {};  ///< The two ends of a stretch of x to shade, or none.
  std::vector<std::string> bar_labels = {};
};

struct HeatMap {
  struct Side {
    std::string name;
    std::vector<std::string> labels;
  };

  struct Cell {
    std::string text = {};  ///< Empty if there is nothing to show.
    double heat = 0;        ///< From 0 to 1. For a verdict, only one that is met has 1.
  };

  std::string title;
  Side across;
  Side up;
  bool is_verdict = false;
  std::vector<Cell> cells = {};  ///< Row by row, from the bottom.
};

/// A small picture at the end of a table's row. Each position runs from 0 to 1.
struct RangeBar {
  double from = 0;
  double to = 0;
  std::optional<double> dot = {};
  double mark = 0;
};

/// What a table has beside its text. Each list is empty, or has an entry for each row but the
/// header.
struct TableStyle {
  std::vector<Tone> tones = {};
  std::vector<RangeBar> bars = {};
  std::array<std::string, 3> scale = {};  ///< Over the bars' ends and middle.
};

class Page {
 public:
  /// `about` says what was run. The verdict is the first thing on the page.
  Page(std::string_view command, std::string_view name, std::string_view about, Tone tone,
       std::string_view verdict, std::string_view rows_kept = {});

  void section(std::string_view heading, std::string_view note = {});
  void paragraph(std::string_view text);
  void code(std::string_view text);
  /// The first row is the header. A column is aligned by '<' or '>', or is code if it has '='.
  void table(const TextTable& rows, std::string_view alignment, const TableStyle& style = {});
  void chart(const Chart& chart);
  void heat_map(const HeatMap& map);
  /// Across the whole page. The caller has escaped all text in it.
  void drawing(const std::string& svg) {
    block("<figure class=\"drawing\">" + svg + "</figure>\n");
  }

  std::string html() const;

 private:
  void block(const std::string& html);
  void figure(std::string_view title, const std::string& html);

  std::string title_;
  std::string body_;
  std::string heading_;  ///< It waits for the section's first content.
  bool in_figures_ = false;
};

// CMake embeds these: page.css, page.js and Chart.js.
extern const std::string_view kPageStyle;
extern const std::string_view kPageScript;
extern const std::string_view kChartLibrary;

}  // namespace droves::report
