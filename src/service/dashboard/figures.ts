const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const DAY = new Intl.DateTimeFormat("en", { month: "short", day: "numeric", timeZone: "UTC" });

export const NO_VALUE = "–";

export function compact(value: number): string {
  return COMPACT.format(value);
}

export function whole(value: number): string {
  return value.toLocaleString("en");
}

/** With a decimal where rounding would hide which side of the 5% bar it is on. */
export function percent(share: number | null): string {
  if (share === null) return NO_VALUE;
  return `${share < 0.1 ? Math.floor(share * 1000) / 10 : Math.round(share * 100)}%`;
}

export function duration(ms: number): string {
  if (ms < 1000) return ms === 0 ? "0" : `${Math.round(ms)} ms`;
  if (ms < 120_000) return `${compact(ms / 1000)} s`;
  return ms < 7_200_000 ? `${compact(ms / 60_000)} min` : `${compact(ms / 3_600_000)} h`;
}

export function dayName(time: number): string {
  return DAY.format(time);
}

export function fromNow(time: number): string {
  const minutes = Math.floor(Math.abs(time - Date.now()) / 60_000);
  if (minutes === 0) return time > Date.now() ? "in a moment" : "just now";
  const hours = Math.floor(minutes / 60);
  const span = hours === 0 ? `${minutes} min` : hours < 48 ? `${hours} h` : `${Math.floor(hours / 24)} days`;
  return time > Date.now() ? `in ${span}` : `${span} ago`;
}
