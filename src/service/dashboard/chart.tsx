import { dayName, NO_VALUE } from "./figures.ts";
import type { Html } from "./parts.tsx";

interface Series {
  readonly name: string;
  /** One for each time; null where nothing was measured. */
  readonly values: readonly (number | null)[];
}

interface ChartProps {
  readonly title: string;
  /** Bars are stacked. */
  readonly kind: "bars" | "lines";
  readonly times: readonly number[];
  readonly series: readonly Series[];
  readonly format: (value: number) => string;
  readonly top?: number;
  readonly empty: string;
}

const BOX = { width: 520, height: 180, left: 54, right: 8, top: 10, bottom: 24 };
const LABELS = 5;

/** Twice a round number, so that the line halfway up has a round label too. */
function roundedUp(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.max(value / 2, 1)));
  return ([1, 1.5, 2, 3, 4, 5, 6, 8].find((step) => 2 * step * unit >= value) ?? 10) * 2 * unit;
}

export function Chart({ title, kind, times, series, format, top, empty }: ChartProps): Html {
  const stacked = (count: number, at: number): number =>
    series.slice(0, count).reduce((sum, { values }) => sum + (values[at] ?? 0), 0);
  const peaks = kind === "bars" ? times.map((_, at) => stacked(series.length, at)) : series.flatMap((s) => s.values);
  const hasData = peaks.some((value) => (kind === "bars" ? value : value !== null));
  const ceiling = top ?? roundedUp(Math.max(...peaks.map(Number)));
  const step = (BOX.width - BOX.left - BOX.right) / times.length;
  const x = (at: number): number => Math.round((BOX.left + (at + 0.5) * step) * 10) / 10;
  const y = (value: number): number =>
    Math.round((BOX.top + (1 - value / ceiling) * (BOX.height - BOX.top - BOX.bottom)) * 10) / 10;
  const hint = (at: number): string =>
    series.map(({ name, values }) => `${name}: ${values[at] == null ? NO_VALUE : format(values[at])}`).join("\n");

  const bars = (_: Series, index: number): Html[] =>
    times.map((_, at) => {
      const [low, high] = [y(stacked(index, at)), y(stacked(index + 1, at))];
      return <rect x={x(at) - step * 0.36} width={step * 0.72} y={high} height={low - high} rx="1.5" />;
    });
  const line = ({ values }: Series): Html[] => {
    const points = values.flatMap((value, at) => (value === null ? [] : [[x(at), y(value)]]));
    return [<polyline points={points.join(" ")} />, ...points.map(([cx, cy]) => <circle cx={cx} cy={cy} r="2.2" />)];
  };
  return (
    <figure class="card chart">
      <figcaption>
        <strong>{title}</strong>
        {hasData && series.length > 1 && series.map(({ name }, index) => <small class={`key s${index}`}>{name}</small>)}
      </figcaption>
      {hasData ? (
        <svg viewBox={`0 0 ${BOX.width} ${BOX.height}`} role="img" aria-label={title}>
          {[0, ceiling / 2, ceiling].map((value) => (
            <g>
              <line x1={BOX.left} x2={BOX.width - BOX.right} y1={y(value)} y2={y(value)} />
              <text x={BOX.left - 8} y={y(value) + 4} text-anchor="end">
                {format(value)}
              </text>
            </g>
          ))}
          {series.map((each, index) => (
            <g class={`s${index}`}>{(kind === "bars" ? bars : line)(each, index)}</g>
          ))}
          {times.map((time, at) => (
            <g>
              {at % Math.ceil(times.length / LABELS) === 0 && (
                <text x={x(at)} y={BOX.height - 6} text-anchor="middle">
                  {dayName(time)}
                </text>
              )}
              <rect class="hover" x={x(at) - step / 2} width={step} y={y(ceiling)} height={y(0) - y(ceiling)}>
                <title>{`${dayName(time)}\n${hint(at)}`}</title>
              </rect>
            </g>
          ))}
        </svg>
      ) : (
        <p class="muted">{empty}</p>
      )}
    </figure>
  );
}
