// Sizes, counts and times in words.

import { el } from "./dom.js";

const UNITS = ["B", "KB", "MB", "GB", "TB"];
const SPANS = [["day", 86400], ["hour", 3600], ["minute", 60]];
const WEEK = 7 * 86400;
const relative = new Intl.RelativeTimeFormat("en");
const dayOnly = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const inFull = new Intl.DateTimeFormat(undefined, { dateStyle: "long", timeStyle: "medium" });

export function sizeText(bytes) {
  const power = Math.min(Math.floor(Math.log2(bytes || 1) / 10), UNITS.length - 1);
  const amount = bytes / 1024 ** power;
  return `${amount.toFixed(power && amount < 10 ? 1 : 0)} ${UNITS[power]}`;
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const fullTime = (seconds) => inFull.format(new Date(seconds * 1000));

export function timeElement(seconds) {
  const date = new Date(seconds * 1000);
  if (Number.isNaN(date.getTime())) return el("time");
  const age = Date.now() / 1000 - seconds;
  const [unit, length] = SPANS.find(([, span]) => age >= span) ?? [];
  const recently = unit ? relative.format(-Math.floor(age / length), unit) : "just now";
  const text = age > -60 && age < WEEK ? recently : dayOnly.format(date);
  return el("time", { datetime: date.toISOString(), title: fullTime(seconds) }, text);
}
