// Numbers and names as people read them.

const DURATION_UNITS = ["ns", "µs", "ms", "s"];
const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
const GROUPED = new Intl.NumberFormat("en-US", { maximumFractionDigits: 2 });

function scaled(value, step, units) {
  let index = 0;
  for (; Math.abs(value) >= step - 0.5 && index < units.length - 1; index++) value /= step;
  const size = Math.abs(value);
  const decimals = size >= 99.95 || (!index && Number.isInteger(value)) ? 0 : size >= 9.995 ? 1 : 2;
  return `${value.toFixed(decimals)} ${units[index]}`;
}

export function duration(ns) {
  return scaled(Number(ns), 1000, DURATION_UNITS);
}

/** Seconds, exactly, from a number or a BigInt. */
export function timestamp(ns, decimals = 6) {
  const whole = typeof ns === "bigint" ? ns : BigInt(Math.round(ns));
  const digits = String(whole < 0 ? -whole : whole).padStart(10, "0");
  const fraction = decimals ? `.${digits.slice(-9).slice(0, decimals)}` : "";
  return `${whole < 0 ? "-" : ""}${digits.slice(0, -9)}${fraction}`;
}

export function share(part, whole) {
  const percent = whole ? (100 * part) / whole : 0;
  return percent > 0 && percent < 0.05 ? "<0.1%" : `${percent.toFixed(1)}%`;
}

export function amount(value, unit) {
  if (unit === "ns") return duration(value);
  if (unit === "time") return timestamp(value);
  if (unit === "bytes") return scaled(Number(value), 1024, BYTE_UNITS);
  if (unit === "percent") return `${Number(value).toFixed(2)}%`;
  return value && Math.abs(Number(value)) < 0.1 ? value.toPrecision(3) : GROUPED.format(value);
}

/** Spells out the characters that would be invisible, or would reorder the text around them. */
export function printable(text) {
  return text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (character) => {
    const code = character.charCodeAt(0).toString(16).padStart(2, "0");
    return code.length > 2 ? `\\u${code}` : `\\x${code}`;
  });
}
