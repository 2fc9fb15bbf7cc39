// Unpacks the dataset, and links its zones, legend entries, regions and classes.
// Outlines are kept in Web Mercator, scaled so that the world is 1 wide, with y pointing south.

function unpacked(id) {
  const text = atob(byId(id).textContent);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

function rowsOf(columns) {
  const names = Object.keys(columns);
  const blank = Object.fromEntries(names.map((name) => [name, null]));
  return columns.fid.map((_, at) => {
    const row = { ...blank };
    for (const name of names) row[name] = columns[name][at];
    return row;
  });
}

const projectX = (lon) => lon / 360 + (crossesDateLine && lon < 0 ? 1.5 : 0.5);
const projectY = (lat) =>
  0.5 - Math.atanh(Math.sin((Math.max(-89, Math.min(89, lat)) * Math.PI) / 180)) / (2 * Math.PI);
const [POINT, LINE, POLYGON] = [0, 1, 2];

// Gives each shape its `dimension`, `box` and `rings` (x, y, x, y...) from a run of PostGIS's Tiny WKB with six decimals.
// There, each number takes seven bits a byte, and each coordinate is a zigzag-coded step from the one before.
function readOutlines(bytes, shapes) {
  let at = 0;
  const coordinates = new Float64Array(bytes.length);
  let used = 0;
  const unsigned = () => {
    let value = 0;
    for (let shift = 0; ; shift += 7) {
      value |= (bytes[at] & 127) << shift;
      if (bytes[at++] < 128) return value;
    }
  };
  const signed = () => {
    const value = unsigned();
    return (value >>> 1) ^ -(value & 1);
  };
  for (const shape of shapes) {
    const type = bytes[at] & 15;
    const isEmpty = bytes[at + 1] & 16;
    at += 2;
    const [dimension, rings, box] = [(type - 1) % 3, [], [Infinity, Infinity, -Infinity, -Infinity]];
    let [lon, lat] = [0, 0];
    for (let parts = isEmpty ? 0 : type > 3 ? unsigned() : 1; parts > 0; parts--) {
      for (let count = dimension === POLYGON ? unsigned() : 1; count > 0; count--) {
        const start = used;
        for (let points = dimension === POINT ? 1 : unsigned(); points > 0; points--) {
          const x = (coordinates[used++] = projectX((lon += signed()) / 1e6));
          const y = (coordinates[used++] = projectY((lat += signed()) / 1e6));
          if (x < box[0]) box[0] = x;
          if (y < box[1]) box[1] = y;
          if (x > box[2]) box[2] = x;
          if (y > box[3]) box[3] = y;
        }
        rings.push(coordinates.subarray(start, used));
      }
    }
    Object.assign(shape, { dimension, rings, box });
  }
}

function boxOf(shapes) {
  const all = [Infinity, Infinity, -Infinity, -Infinity];
  for (const { box } of shapes) {
    for (const side of [0, 1]) all[side] = Math.min(all[side], box[side]);
    for (const side of [2, 3]) all[side] = Math.max(all[side], box[side]);
  }
  return all;
}

const [data, outlines] = await Promise.all([unpacked("data").json(), unpacked("outlines").arrayBuffer()]);
const [entries, zones, changes] = [data.entries, data.zones, data.changes].map(rowsOf);
const crossesDateLine = zones.every((zone) => Math.abs(zone.lon) > 90) && zones.some((zone) => zone.lon > 0);
readOutlines(new Uint8Array(outlines), [...zones, ...changes]);

const CANNOT_TELL = "can't tell";
const NO_CLASS = { name: "no class", colour: "#D9DDE1" };
const CONTESTED = { name: "claimed by several zones", colour: "#AAB3BB" };
const classByName = new Map(data.classes.map((each) => [each.name, each]));
const classNamed = (name) => classByName.get(name) ?? NO_CLASS;
const planByName = new Map(data.plans.map((plan) => [plan.name, plan]));
const entryById = new Map(entries.map((entry) => [entry.id, entry]));
const zoneByFid = new Map(zones.map((zone) => [zone.fid, zone]));
const regionByName = new Map();

entries.forEach((entry, rank) => {
  if (!regionByName.has(entry.region)) regionByName.set(entry.region, { name: entry.region, entries: [], zones: [] });
  const [plan, region] = [planByName.get(entry.plan), regionByName.get(entry.region)];
  // A name that does not lead a short text, such as a KML file's "Polygon 5", says less than that text.
  const isApart = entry.text && !entry.text.startsWith(entry.name);
  const isAside = isApart && (entry.name === entry.symbol || entry.text.length <= 110);
  const words = (isAside ? null : entry.name) ?? entry.text?.slice(0, 200).replace(/\s+/g, " ") ?? "";
  Object.assign(entry, { rank, plan, region, words, zones: [], count: 0, area: 0 });
  region.entries.push(entry);
});
for (const zone of zones) {
  const entry = (zone.entry = entryById.get(zone.entry));
  entry.zones.push(zone);
  entry.count += zone.zones;
  entry.area += zone.area_m2;
  if (entry.plan.in_force) entry.region.zones.push(zone);
}
for (const entry of entries) entry.zones.sort((a, b) => !!b.needs_review - !!a.needs_review || b.area_m2 - a.area_m2);

const zonesInForce = zones.filter((zone) => zone.entry.plan.in_force);
const regions = [...regionByName.values()].sort((a, b) => collate(a.name, b.name));
for (const region of regions)
  region.box = boxOf(region.zones.length ? region.zones : region.entries.flatMap((entry) => entry.zones));
const regionsInForce = regions.filter((region) => region.zones.length);

const UNNAMED = "No symbol or wording";
const shortened = (text, most) => (text.length > most ? `${text.slice(0, most).trimEnd()}…` : text);
const entryTitle = (entry) => entry.symbol ?? (shortened(entry.words, 60) || UNNAMED);

// What the page shows. The region, entry, zone and rezoning are also in the address, so Back and reload keep them.
const state = { region: null, entry: null, zone: null, change: null, together: false };
