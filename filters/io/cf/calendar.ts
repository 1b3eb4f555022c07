// Between CF's times, such as `days since 2001-1-1`, and dates in any of its calendars.
import type { Data } from '../../data/data.ts';
import { lookUp } from '../errors.ts';

const DAY = 86400;
const unitLengths: [RegExp, seconds: number][] = [
  [/^(nanoseconds?|ns)$/, 1e-9],
  [/^(microseconds?|us)$/, 1e-6],
  [/^(milliseconds?|msecs?|ms)$/, 1e-3],
  [/^(seconds?|secs?|s)$/, 1],
  [/^(minutes?|mins?)$/, 60],
  [/^(hours?|hrs?|h)$/, 3600],
  [/^(days?|d)$/, DAY],
  [/^weeks?$/, 7 * DAY],
];

/** The length of a time unit, with or without its `since`. Months and years have none. */
export const secondsIn = (units: string): number | undefined =>
  unitLengths.find(([pattern]) => pattern.test(units.trim().toLowerCase().split(/\s+/)[0]))?.[1];

/** The number of a day, which may be past the end of its month. */
type Calendar = (year: number, month: number, day: number) => number;

/** Counts from March, so that a leap day comes last. */
const withLeapDays =
  (leapDaysBy: (year: number) => number): Calendar =>
  (year, month, day) => {
    const from = month < 3 ? year - 1 : year;
    return 365 * from + leapDaysBy(from) + Math.floor((153 * ((month + 9) % 12) + 2) / 5) + day;
  };

const gregorian = withLeapDays((year) => Math.floor(year / 4) - Math.floor(year / 100) + Math.floor(year / 400));
const julian = withLeapDays((year) => Math.floor(year / 4) - 2);
const mixed: Calendar = (...date) => (gregorian(...date) < gregorian(1582, 10, 15) ? julian : gregorian)(...date);
const [noLeap, allLeap] = [withLeapDays(() => 0), withLeapDays((year) => year)];

const calendars: Record<string, Calendar> = {
  standard: mixed,
  gregorian: mixed,
  proleptic_gregorian: gregorian,
  julian,
  noleap: noLeap,
  '365_day': noLeap,
  all_leap: allLeap,
  '366_day': allLeap,
  '360_day': (year, month, day) => 360 * year + 30 * month + day,
};

const datePattern =
  /^(-?\d+)-(\d\d?)(?:-(\d\d?))?(?:[T\s]+(\d\d?)(?::(\d\d?)(?::(\d\d?(?:\.\d*)?))?)?)?\s*(?:Z|UTC|([+-])(\d\d?):?(\d\d)?)?$/i;

/** The day's number and the seconds within it. */
function parseDate(text: string, calendar: Calendar): [day: number, seconds: number] | undefined {
  const parts = datePattern.exec(text.trim());
  if (!parts) return undefined;
  const [year, month, day, hour, minute, second] = parts.slice(1, 7).map((part, at) => Number(part ?? at === 2));
  const zone = Number(`${parts[7] ?? '+'}1`) * (3600 * Number(parts[8] ?? 0) + 60 * Number(parts[9] ?? 0));
  const number = calendar(year, month, day);
  const exists =
    month >= 1 && month <= 12 && day >= 1 && number < calendar(year + Math.floor(month / 12), (month % 12) + 1, 1);
  return exists ? [number, 3600 * hour + 60 * minute + second - zone] : undefined;
}

export interface Clock {
  readonly dateAt: (time: number) => string;
  readonly timeAt: (date: string) => number;
}

/** Undefined where times are not dates. */
export function clockOf({
  timeUnits = '',
  calendar: name = 'standard',
}: Pick<Data, 'timeUnits' | 'calendar'>): Clock | undefined {
  const calendar = lookUp(calendars, name.toLowerCase());
  const unit = secondsIn(timeUnits);
  const epoch = calendar && parseDate(timeUnits.split(/\ssince\s/i)[1] ?? '', calendar);
  if (!calendar || !unit || !epoch) return undefined;

  /** The last whole number from `low` to `high` that passes. */
  const last = (low: number, high: number, passes: (value: number) => boolean): number => {
    const middle = Math.ceil((low + high) / 2);
    return low === high ? low : passes(middle) ? last(middle, high, passes) : last(low, middle - 1, passes);
  };
  const padded = (value: number, width = 2): string => String(value).padStart(value < 0 ? 0 : width, '0');
  return {
    dateAt(time) {
      const seconds = Math.round(epoch[1] + time * unit);
      const number = epoch[0] + Math.floor(seconds / DAY);
      const year = last(-1e9, 1e9, (value) => calendar(value, 1, 1) <= number);
      const month = last(1, 12, (value) => calendar(year, value, 1) <= number);
      const days = Array.from({ length: 31 }, (_, at) => calendar(year, month, at + 1));
      const clock = new Date((((seconds % DAY) + DAY) % DAY || 0) * 1000).toISOString().slice(11, 19);
      return `${padded(year, 4)}-${padded(month)}-${padded(days.lastIndexOf(number) + 1)}T${clock}`;
    },
    timeAt(date) {
      const parsed = parseDate(date, calendar);
      if (!parsed) throw new Error(`'${date}' is not a date in the ${name} calendar.`);
      // Dates are shown to the second, so the one that is shown for a step must find it.
      return ((parsed[0] - epoch[0]) * DAY + parsed[1] - epoch[1] + 0.5) / unit;
    },
  };
}
