const WARNING_SHARE = 0.8;

/** How much of a limit is used, with a tick at the peak. The numbers stand beside it, so readers skip it. */
export function Meter({ use, peak, limit }: { use: number; peak: number; limit: number }) {
  const percent = (value: number) => `${Math.min(100, (value / Math.max(limit, 1)) * 100)}%`;
  const isNear = use >= limit * WARNING_SHARE ? "warning" : "success";
  return (
    <span className={`meter ${use >= limit ? "danger" : isNear}`} aria-hidden="true">
      <i style={{ width: percent(use) }} />
      {peak > 0 && <b style={{ left: percent(peak) }} />}
    </span>
  );
}
