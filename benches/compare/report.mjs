// Tables in Markdown, and a chart in SVG.

import { rate } from "./measure.mjs";

/** @import { Round } from "./measure.mjs" */
/** @typedef {{ atLeast: number } | { atMost: number }} Target */

export const MIB = 2 ** 20;

/** @param {number} value */
export const figure = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });

/** @param {number} ms */
export const duration = (ms) => (ms < 1000 ? `${figure(ms)} ms` : `${figure(ms / 1000)} s`);

/** @type {(text: string, isMet: boolean) => string} */
export const judged = (text, isMet) => (isMet ? text : `${text}: **missed**`);

/**
 * @param {string[]} heads
 * @param {string[][]} rows
 */
export function printTable(heads, rows) {
  const lines = [heads, heads.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`);
  console.log(`${lines.join("\n")}\n`);
}

/**
 * @param {string} title
 * @param {[string, Round[]][]} rows
 */
export function printRates(title, rows) {
  printTable(
    [title, "Median a second", "Range"],
    rows.map(([name, rounds]) => {
      const rates = rounds.map((round) => round.rate);
      const range = `${figure(Math.min(...rates))} to ${figure(Math.max(...rates))}`;
      return [name, figure(rate(rounds)), range];
    }),
  );
}

/** @param {[string, number, Target][]} rows */
export function printRatios(rows) {
  printTable(
    ["Ratio", "Measured", "Target"],
    rows.map(([name, ratio, target]) => {
      const [bound, isMet] =
        "atLeast" in target
          ? [`at least ${target.atLeast}`, ratio >= target.atLeast]
          : [`at most ${target.atMost}`, ratio <= target.atMost];
      return [name, figure(ratio), judged(bound, isMet)];
    }),
  );
}

/**
 * @param {string} title
 * @param {[string, Round[]][]} rows
 */
export function chart(title, rows) {
  const [left, longest, step] = [200, 440, 34];
  const scale = longest / Math.max(...rows.map(([, rounds]) => rate(rounds)));
  const bars = rows.map(([name, rounds], index) => {
    const [top, width] = [48 + index * step, Math.round(rate(rounds) * scale)];
    const colour = name.startsWith("Tidings") ? "#c2410c" : "#94a3b8";
    return `  <text x="${left - 10}" y="${top + 17}" text-anchor="end">${name}</text>
  <rect x="${left}" y="${top}" width="${width}" height="24" fill="${colour}"/>
  <text x="${left + width + 8}" y="${top + 17}">${figure(rate(rounds))}</text>`;
  });
  const size = `width="${left + longest + 80}" height="${56 + rows.length * step}"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="14">
  <rect width="100%" height="100%" fill="white"/>
  <text x="${left}" y="28" font-weight="bold">${title}</text>
${bars.join("\n")}
</svg>
`;
}
