// A report: one HTML file that needs no other, and no network. Every string stays text.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/cli/console.h"

namespace droves::cli {

/// For HTML and XML alike, in an element or in an attribute's double quotes.
std::string markup_text(std::string_view text);

enum class Tone : uint8_t { Plain, Good, Bad };

struct Series {
  struct Band {
    std::vector<double> low;
    std::vector<double> high;
  };

  std::string name;
  std::string style = "line";  ///< Or "marks", "steps", "dots", "rule" or "bars".
  std::vector<double> x = {};
  std::vector<double> y = {};  ///< NaN is a gap.
  std::vector<Band> bands = {};
};

struct Chart {
  std::string title;
  std::string x_label;
  std::string y_label = {};
  bool is_share = false;  ///< y runs from 0 to 1, and shows as a percentage.
  bool is_log_x = false;
  std::vector<Series> series = {};
  std::vector<std::string> bar_labels = {};
};

struct HeatMap {
  struct Side {
    std::string name;
    std::vector<std::string> labels;
  };

  std::string title;
  Side across;
  Side up;
  bool is_share = false;
  std::vector<double> cells = {};  ///< Row by row, from the bottom. NaN is empty.
};

/// A small picture at the end of a table's row. Each place runs from 0 to 1.
struct Gauge {
  double from = 0;
  double to = 0;
  std::optional<double> dot = {};
  double mark = 0;
  Tone tone = Tone::Plain;
};

class Page {
 public:
  /// `about` says what was run. The verdict is the first thing on the page.
  Page(std::string_view command, std::string_view name, std::string_view about, Tone tone,
       std::string_view verdict, std::string_view detail = {});

  void section(std::string_view heading, std::string_view note = {});
  void paragraph(std::string_view text);
  void code(std::string_view text);
  /// The first row is the header. With gauges, there is one for each other row.
  void table(const Table& rows, std::string_view alignment, const std::vector<Gauge>& gauges = {});
  void chart(const Chart& chart);
  void heat_map(const HeatMap& map);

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

}  // namespace droves::cli
