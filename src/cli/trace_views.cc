#include <algorithm>
#include <cmath>

#include "cli/trace.h"
#include "support/format.h"

namespace guideway::cli {
namespace {

constexpr std::string_view kPageHead = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Guideway trace</title>
<style>
:root { color-scheme: light dark }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 56rem; margin: 2rem auto; padding: 0 1rem }
pre, code, td { font-family: ui-monospace, monospace }
code { white-space: pre-wrap; overflow-wrap: anywhere; unicode-bidi: isolate }
code { background: #8883; border-radius: 3px; padding: 1px 0; margin-right: 2px }
code.forced { background: #2a85; font-weight: bold }
code.drafted { background: #48c5 }
code.refused { background: #e336; text-decoration: line-through }
a { color: inherit; text-decoration: none }
pre { border-left: 3px solid #e33; padding-left: 1em; overflow-x: auto }
table { border-collapse: collapse; width: 100% }
th, td { padding: 2px 10px; text-align: right; border-bottom: 1px solid #8883 }
th { position: sticky; top: 0; background: Canvas }
.left { text-align: left }
.bar { background: #48c; height: 9px; min-width: 1px }
tr:target, tr:hover { background: #fc33 }
tr { scroll-margin-top: 3em }
</style>
<h1>Guideway trace</h1>
)";

constexpr std::string_view kTableHead = R"(<table>
<tr><th>Step<th>Id<th>&micro;s<th>Allowed<th class="left" style="width: 20%">Log scale
<th class="left">Note<th class="left">Token</tr>
)";

std::string escape_html(std::string_view text) {
  std::string html;
  for (const char c : text) {
    if (std::string_view("&<>\"'").find(c) == std::string_view::npos) {
      html += c;
    } else {
      html += fmt::format("&#{};", static_cast<int>(c));
    }
  }
  return html;
}

const char* note_on(const Step& step) {
  if (step.refused) return "refused";
  if (step.forced) return "forced";
  return step.drafted ? "drafted" : "";
}

// How open the choice was: 0 for one token, and 1 for the whole vocabulary.
double openness(const Step& step, const Trace& trace) {
  if (step.allowed <= 1) return 0;
  return std::log(static_cast<double>(step.allowed)) /
         std::log(static_cast<double>(trace.vocabulary_size));
}

std::string summary_of(const Trace& trace) {
  if (trace.steps.empty()) return "0 tokens";
  std::vector<double> times;
  double total = 0;
  for (const Step& step : trace.steps) total += times.emplace_back(step.microseconds);
  std::sort(times.begin(), times.end());
  return fmt::format(
      "{} token{}, {} forced, {} drafted; mask + accept in µs: median {:.1f}, slowest {:.1f}, "
      "total {:.1f}",
      times.size(), times.size() == 1 ? "" : "s",
      std::ranges::count(trace.steps, true, &Step::forced),
      std::ranges::count(trace.steps, true, &Step::drafted), times[times.size() / 2], times.back(),
      total);
}

std::string token_html(const Step& step) {
  return fmt::format(R"(<code class="{}">{}</code>)", note_on(step),
                     escape_html(visible(step.text)));
}

}  // namespace

std::string as_table(const Trace& trace, Painter paint) {
  constexpr std::size_t kBarColumns = 10;
  std::string table =
      paint(Color::dim, "step      id        µs  allowed             note     token") + "\n";
  for (std::size_t i = 0; i < trace.steps.size(); ++i) {
    const Step& step = trace.steps[i];
    std::string bar(static_cast<std::size_t>(std::ceil(openness(step, trace) * kBarColumns)), '#');
    bar.resize(kBarColumns, ' ');
    Color color = step.drafted ? Color::cyan : Color::plain;
    if (step.forced) color = Color::green;
    if (step.refused) color = Color::red;
    table +=
        fmt::format("{:4} {:7} {:9.1f} {:8} {}  {}\n", i + 1, step.token, step.microseconds,
                    step.allowed, paint(Color::cyan, bar),
                    paint(color, fmt::format("{:8} {}", note_on(step), backquoted(step.text))));
  }
  return table + summary_of(trace) + "\n" + trace.fault;
}

std::string as_page(const Trace& trace) {
  std::string text;
  std::string rows;
  for (std::size_t i = 0; i < trace.steps.size(); ++i) {
    const Step& step = trace.steps[i];
    text += fmt::format(R"(<a href="#s{}" title="{} allowed, {:.1f} µs">{}</a>{})", i + 1,
                        step.allowed, step.microseconds, token_html(step),
                        step.text.ends_with('\n') ? "<br>" : "<wbr>");
    rows += fmt::format(R"(<tr id="s{0}"><td>{0}<td>{1}<td>{2:.1f}<td>{3})"
                        R"(<td><div class="bar" style="width: {4:.0f}%"></div>)"
                        R"(<td class="left">{5}<td class="left">{6}</tr>)"
                        "\n",
                        i + 1, step.token, step.microseconds, step.allowed,
                        100 * openness(step, trace), note_on(step), token_html(step));
  }
  const std::string fault =
      trace.fault.empty() ? "" : "<pre>" + escape_html(trace.fault) + "</pre>\n";
  return fmt::format("{}<p>{}</p>\n<p>{}</p>\n{}{}{}</table>\n</html>\n", kPageHead,
                     summary_of(trace), text, fault, kTableHead, rows);
}

}  // namespace guideway::cli
