// Numbers, times and values as the page shows them.

const formatter = (options) => new Intl.NumberFormat("en", options).format;
export const whole = formatter({ maximumFractionDigits: 0 });
export const short = formatter({ notation: "compact", maximumSignificantDigits: 3 });
export const percent = formatter({ style: "percent", maximumSignificantDigits: 2 });

export const counted = (number, one, many = `${one}s`) => `${whole(number)} ${number === 1 ? one : many}`;

// In UTC, as matches have it.
export const timeOfDay = (time) => new Date(time).toISOString().slice(11, 23);

export function duration(milliseconds) {
  const units = [[86400000, "d"], [3600000, "h"], [60000, "min"], [1000, "s"]];
  const [size, unit] = units.find(([least]) => milliseconds >= least) ?? [1, "ms"];
  return `${short(milliseconds / size)} ${unit}`;
}

export const clipped = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

// A column of a match. An IRI keeps only its last part.
export function valueText(value) {
  if (value === null) return "–";
  if (Array.isArray(value)) return `[${value.map(valueText).join(", ")}]`;
  if (typeof value === "object") {
    const attributes = Object.entries(value).filter(([name]) => name !== "time");
    return `(${attributes.map(([, each]) => valueText(each)).join(" ")})`;
  }
  return String(value).replace(/^https?:\/\/\S*[/#](?=[^/#\s]+$)/, ":");
}
