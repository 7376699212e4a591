#include "host/report/page.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "host/format/json.h"
#include "host/scenario/text/encoding.h"

namespace droves::report {
namespace {

using Color = std::array<double, 3>;

// Orange and teal differ even to those who cannot tell red from green.
constexpr Color kMetColor = {18, 122, 122};
constexpr std::array<Color, 3> kUnmetColors = {{{192, 74, 34}, {232, 150, 100}, {250, 224, 196}}};
constexpr std::array<Color, 3> kAmountColors = {{{240, 244, 250}, {138, 172, 220}, {30, 62, 134}}};

std::string_view class_of(Tone tone) {
  switch (tone) {
    case Tone::Plain: return "plain";
    case Tone::Good: return "good";
    case Tone::Bad: return "bad";
  }
  return {};
}

std::string element(std::string_view tag, std::string_view text) {
  return text.empty() ? "" : fmt::format("<{0}>{1}</{0}>\n", tag, markup_text(text));
}

Json numbers(const std::vector<double>& values) {
  return json_array(values,
                    [](double value) { return parse_number(fmt::format("{:.10g}", value)); });
}

Json series_json(const Series& series) {
  std::vector<Json> bands;
  for (const auto& [low, high] : series.bands) bands.push_back({numbers(low), numbers(high)});
  return {{"name", series.name},
          {"style", series.style},
          {"x", numbers(series.x)},
          {"y", numbers(series.y)},
          {"bands", bands}};
}

Json reference_line_json(const ReferenceLine& line) {
  return {{"label", line.label}, {"value", line.value}, {"isUpright", line.is_vertical}};
}

std::string scale_html(const std::array<std::string, 3>& scale) {
  std::string html;
  for (const std::string& label : scale) html += fmt::format("<span>{}</span>", markup_text(label));
  return fmt::format(R"(<th><div class="scale">{}</div></th>)", html);
}

std::string bar_html(const RangeBar& bar) {
  const auto at = [](double fraction) { return 100 * std::clamp(fraction, 0.0, 1.0); };
  return fmt::format(R"(<td><div class="gauge"><i style="left:{:.1f}%;width:{:.1f}%"></i>)"
                     R"(<u style="left:{:.1f}%"></u>{}</div></td>)",
                     at(bar.from), at(bar.to) - at(bar.from), at(bar.mark),
                     bar.dot ? fmt::format(R"(<b style="left:{:.1f}%"></b>)", at(*bar.dot)) : "");
}

std::string heat_cell(const HeatMap::Cell& cell, bool is_verdict) {
  if (cell.text.empty()) return "<td></td>";
  const std::array<Color, 3>& ramp = is_verdict ? kUnmetColors : kAmountColors;
  const size_t half = cell.heat < 0.5 ? 0 : 1;
  const double along = 2 * cell.heat - static_cast<double>(half);
  Color color;
  for (size_t i = 0; i < color.size(); ++i)
    color[i] = std::lerp(ramp[half][i], ramp[half + 1][i], along);
  if (is_verdict && cell.heat == 1) color = kMetColor;
  const bool is_dark = 0.3 * color[0] + 0.6 * color[1] + 0.1 * color[2] < 140;
  return fmt::format(R"html(<td style="background:rgb({:.0f},{:.0f},{:.0f});color:{}">{}</td>)html",
                     color[0], color[1], color[2], is_dark ? "#fff" : "#1c2430",
                     markup_text(cell.text));
}

std::string_view column_class(char alignment) {
  return alignment == '>' ? " class=\"number\"" : alignment == '=' ? " class=\"code\"" : "";
}

}  // namespace

std::string markup_text(std::string_view text) {
  std::string safe;
  for (const char letter : loader::valid_utf8(text)) {
    const auto code = static_cast<unsigned char>(letter);
    if (std::string_view("<>&\"").find(letter) != std::string_view::npos) {
      safe += fmt::format("&#{};", code);
    } else {
      // XML has no way to write the other control characters.
      safe += code >= ' ' || letter == '\n' ? letter : ' ';
    }
  }
  return safe;
}

Page::Page(std::string_view command, std::string_view name, std::string_view about, Tone tone,
           std::string_view verdict, std::string_view rows_kept)
    : title_(markup_text(fmt::format("{}: droves {}", name, command))),
      body_(fmt::format("<header class=\"{}\">\n<div class=\"subject\"><b>{}</b> droves {}</div>\n"
                        "{}{}{}</header>\n",
                        class_of(tone), markup_text(name), command, element("h1", verdict),
                        element("p", rows_kept), element("small", about))) {}

void Page::section(std::string_view heading, std::string_view note) {
  heading_ = element("h2", heading);
  if (!note.empty()) heading_ += fmt::format("<p class=\"note\">{}</p>\n", markup_text(note));
}

void Page::block(const std::string& html) {
  if (std::exchange(in_figures_, false)) body_ += "</div>\n";
  body_ += std::exchange(heading_, {}) + html;
}

void Page::figure(std::string_view title, const std::string& html) {
  if (!in_figures_ || !heading_.empty()) block("<div class=\"figures\">\n");
  in_figures_ = true;
  body_ += fmt::format("<figure>{}{}</figure>\n", element("figcaption", title), html);
}

void Page::paragraph(std::string_view text) { block(element("p", text)); }

void Page::code(std::string_view text) { block(element("pre", text)); }

void Page::table(const TextTable& rows, std::string_view alignment, const TableStyle& style) {
  const auto& [tones, bars, scale] = style;
  std::string html = "<div class=\"sheet\"><table>\n";
  for (size_t row = 0; row < rows.size(); ++row) {
    html += row == 0 || tones.empty() ? "<tr>"
                                      : fmt::format("<tr class=\"{}\">", class_of(tones[row - 1]));
    for (size_t i = 0; i < rows[row].size(); ++i) {
      html += fmt::format("<{0}{1}>{2}</{0}>", row == 0 ? "th" : "td", column_class(alignment[i]),
                          markup_text(rows[row][i]));
    }
    if (!bars.empty()) html += row == 0 ? scale_html(scale) : bar_html(bars[row - 1]);
    html += "</tr>\n";
  }
  block(html + "</table></div>\n");
}

void Page::chart(const Chart& chart) {
  const Json data = {{"xLabel", chart.x_label},
                     {"yLabel", chart.y_label},
                     {"isShare", chart.is_share},
                     {"isLogX", chart.is_log_x},
                     {"isCount", chart.is_count},
                     {"legendTitle", chart.legend.title},
                     {"palette", chart.legend.palette},
                     {"series", json_array(chart.series, series_json)},
                     {"guides", json_array(chart.reference_lines, reference_line_json)},
                     {"zone", numbers(chart.zone)},
                     {"barLabels", chart.bar_labels}};
  figure(chart.title, fmt::format(R"(<div class="chart"><canvas role="img" aria-label="{}" )"
                                  R"(data-chart="{}"></canvas></div>)",
                                  markup_text(chart.title), markup_text(json_line(data))));
}

void Page::heat_map(const HeatMap& map) {
  const size_t columns = map.across.labels.size();
  std::string html =
      fmt::format("<div class=\"heat\"><span>{}</span><table>\n", markup_text(map.up.name));
  for (size_t row = map.up.labels.size(); row-- > 0;) {
    html += "<tr>" + element("th", map.up.labels[row]);
    for (size_t column = 0; column < columns; ++column)
      html += heat_cell(map.cells[row * columns + column], map.is_verdict);
    html += "</tr>\n";
  }
  html += "<tr><th></th>";
  for (const std::string& label : map.across.labels) html += element("th", label);
  figure(map.title,
         fmt::format("{}</tr>\n</table><div>{}</div></div>", html, markup_text(map.across.name)));
}

std::string Page::html() const {
  return fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
      "script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:\">\n"
      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
      "<link rel=\"icon\" href=\"data:,\">\n<title>{}</title>\n<style>\n{}</style>\n</head>\n"
      "<body>\n<main>\n{}{}</main>\n"
      "<script>\n{}</script>\n<script>\n{}</script>\n</body>\n</html>\n",
      title_, kPageStyle, body_, in_figures_ ? "</div>\n" : "", kChartLibrary, kPageScript);
}

}  // namespace droves::report
