// Adds up the land as `zoneclf areas` does: each piece of ground once, and overlays apart.

const STATUSES = {
  review: { name: "reviewed", colour: "#17795E" },
  label: { name: "labelled at source", colour: "#7FB2D6" },
  prediction: { name: "predicted, not in doubt", colour: "#C9D6DF" },
  open: { name: "to check", colour: "#C2255C" },
};
const statusOf = (zone) => STATUSES[zone.open ? "open" : zone.review ? "review" : zone.source];

function addTo(amounts, key, amount) {
  amounts.set(key, (amounts.get(key) ?? 0) + amount);
}

// Amounts are square metres. `classes` has every class that a base zone has, the largest first, even with no area.
function totalsOf(someZones) {
  const [classes, statuses] = [new Map(), new Map()];
  let [area, count] = [0, 0];
  for (const zone of someZones) {
    count += zone.zones;
    if (zone.isOverlay) continue;
    addTo(classes, zone.class, zone.owned_m2);
    if (zone.contested_m2) addTo(classes, CONTESTED, zone.contested_m2);
    addTo(statuses, statusOf(zone), zone.owned_m2 + zone.contested_m2);
    area += zone.owned_m2 + zone.contested_m2;
  }
  const ordered = [...classes].sort(([a, aArea], [b, bArea]) => isClass(b) - isClass(a) || bArea - aArea);
  return { area, count, classes: new Map(ordered), statuses, open: statuses.get(STATUSES.open) ?? 0 };
}

const isClass = (each) => each !== NO_CLASS && each !== CONTESTED;
const zonesInScope = () => state.region?.zones ?? zonesInForce;
const entriesInScope = () => state.region?.entries ?? entries;
