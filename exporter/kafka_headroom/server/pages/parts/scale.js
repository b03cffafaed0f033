// Where on a drawing an offset lies.

const EDGE_AT = 0.25; // the edge of retention stands still here, so that logs and readers are seen to drift to it
const ROOM_SHOWN = 2; // an edge more log lengths away than this would squeeze the log out of sight
const WIDEST_GAP = 0.15; // of the records; a compacted log is nearly all gap

export function scaleOf({ start, end, edge, commits, gaps = [] }) {
  const length = Math.max(1, end - start);
  const showsEdge = Boolean(edge) && edge.offset >= start - ROOM_SHOWN * length;
  const lowest = Math.min(start, ...commits.map((commit) => commit.offset));
  const beforeEdge = showsEdge ? edge.offset - ((end - edge.offset) * EDGE_AT) / (1 - EDGE_AT) : start;
  const from = Math.min(beforeEdge, Math.max(lowest, start - length / 4));

  const held = length - gaps.reduce((sum, [low, high]) => sum + Math.max(0, high - Math.max(low, start)), 0);
  const widest = Math.max(3, held * WIDEST_GAP);
  const folds = gaps.map(([low, high]) => [Math.max(low, from), high]).filter(([low, high]) => high - low > widest);
  const distance = (offset) => folds.reduce((sum, [low, high]) => {
    const within = Math.min(Math.max(offset - low, 0), high - low);
    return sum - within * (1 - widest / (high - low));
  }, offset - from);

  const whole = distance(end) || 1;
  const at = (offset) => Math.min(100, Math.max(0, (100 * distance(offset)) / whole));
  return {
    showsEdge,
    at,
    point: (offset) => `left: ${at(offset).toFixed(2)}%`,
    span: (low, high) => `left: ${at(low).toFixed(2)}%; width: ${Math.max(0, at(high) - at(low)).toFixed(2)}%`,
  };
}
