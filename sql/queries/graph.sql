-- The neighbour graph. zoneclf/graph/build.py lists the steps for a chunk of zones, and docs/graph.md has the rules.
-- An OFFSET 0 keeps the planner from merging a subquery into the query around it, where it would work out an expression
-- again each time that it is named, or would give up an index search.

-- name: configure
-- Stores the given settings on the dataset.
UPDATE dataset SET tolerance_m = %(tolerance_m)s, gap_m = %(gap_m)s
WHERE name = %(dataset)s AND (tolerance_m, gap_m) <> (%(tolerance_m)s, %(gap_m)s);

-- name: find
-- The dataset's graph under one rule.
SELECT id FROM graph WHERE (dataset, tolerance_m, gap_m) = (%(dataset)s, %(tolerance_m)s, %(gap_m)s);

-- name: create
-- Adds a graph with no edges yet.
INSERT INTO graph (dataset, tolerance_m, gap_m) VALUES (%(dataset)s, %(tolerance_m)s, %(gap_m)s) RETURNING id;

-- name: drop_unused
-- Removes the dataset's other graphs, unless the dataset or a stored model uses their rule.
DELETE FROM graph g
WHERE dataset = %(dataset)s AND id <> %(graph_id)s
  AND NOT EXISTS (SELECT FROM dataset d WHERE (d.name, d.tolerance_m, d.gap_m) = (g.dataset, g.tolerance_m, g.gap_m))
  AND NOT EXISTS (SELECT FROM model m WHERE (m.tolerance_m, m.gap_m) = (g.tolerance_m, g.gap_m));

-- name: stale_plans
-- The plans that have changed since the graph saw them, or that lie where a zone has since gone.
SELECT p.id, p.name, p.revision
FROM plan p
LEFT JOIN progress seen ON (seen.plan_id, seen.stage, seen.settings) = (p.id, 'graph', %(graph_id)s::int::text)
WHERE p.dataset = %(dataset)s AND (seen.revision IS DISTINCT FROM p.revision OR p.id = ANY (ARRAY(
    SELECT DISTINCT z.plan_id FROM vacated v JOIN graph g ON g.id = v.graph_id, zones_in_reach(g, v.extent, v.dimension) z
    WHERE v.graph_id = %(graph_id)s
)))
ORDER BY p.name;

-- name: vacated
-- The places that zones have left since the graph was last brought up to date.
SELECT id FROM vacated WHERE graph_id = %(graph_id)s;

-- name: chunks
-- The zones whose edges may be out of date, in groups that lie close together and hold about as many vertices.
WITH changed AS (
    SELECT z.fid, Box2D(coalesce(z.geom, z.line_geom, z.point_geom)) AS extent,
           dimension(z.geom, z.line_geom) AS dimension, ST_MemSize(coalesce(z.geom, z.line_geom, z.point_geom)) AS bytes
    FROM unnest(%(plan_ids)s::int[]) AS p (id)
    LEFT JOIN progress seen ON (seen.plan_id, seen.stage, seen.settings) = (p.id, 'graph', %(graph_id)s::int::text)
    JOIN zone z ON z.plan_id = p.id AND z.geometry_revision > coalesce(seen.revision, 0)
), places AS (
    SELECT ST_Extent(extent) AS extent, dimension
    FROM (
        SELECT extent::geometry, dimension FROM changed
        -- In a first build every zone counts as changed, so there is no need to search around them.
        WHERE EXISTS (SELECT FROM progress WHERE (stage, settings) = ('graph', %(graph_id)s::int::text))
        UNION ALL
        SELECT ST_SetSRID(extent, 0), dimension FROM vacated WHERE graph_id = %(graph_id)s
    ) each
    GROUP BY dimension, cell(extent, 0.005)
), stale AS (
    SELECT DISTINCT ON (fid) * FROM (
        SELECT fid, extent, dimension, bytes FROM changed
        UNION ALL
        SELECT z.fid, Box2D(z.geom), p.dimension, ST_MemSize(z.geom)
        FROM graph g, places p, zones_in_reach(g, p.extent, p.dimension) z WHERE g.id = %(graph_id)s
    ) each
), ordered AS (
    -- Geometries sort along a Hilbert curve, which keeps close zones together. A vertex takes 16 bytes, and the fixed
    -- work for a zone is about that for 30 vertices.
    SELECT fid, dimension, sum(bytes / 16 + 30) OVER (curve ROWS UNBOUNDED PRECEDING) AS vertices,
           sum(bytes / 16 + 30) OVER (PARTITION BY dimension) + 1 AS total
    FROM stale
    WINDOW curve AS (PARTITION BY dimension ORDER BY ST_Point(ST_XMin(extent), ST_YMin(extent), 4326))
)
SELECT dimension, array_agg(fid) AS fids
FROM ordered
-- The chunks are of equal size, and their number is even unless there is little to do, so that two cores finish together.
GROUP BY dimension, vertices * CASE WHEN total < %(chunk_vertices)s / 10 THEN 1 ELSE 2 * (total / %(chunk_vertices)s / 2 + 1) END / total
ORDER BY dimension, min(vertices);

-- name: open_chunk
-- Makes the tables for a chunk's work. The planner has no statistics on them, so it is told to join by hash and to read
-- by index.
SELECT set_config(name, 'off', true)
FROM unnest(ARRAY['enable_mergejoin', 'enable_nestloop', 'enable_memoize', 'enable_seqscan', 'enable_bitmapscan']) AS name;
SET LOCAL work_mem = '64MB';
SET LOCAL synchronous_commit = off;  -- progress.note waits for the disk, once for all chunks
-- A point, or a length of outline with the zone `fid` on its left. `twin_fid` is the zone on its right if that has the
-- same vertices; a piece without one is called loose. `own` says that one of these zones belongs to the chunk.
CREATE TEMP TABLE piece (
    id int, fid bigint, twin_fid bigint, own boolean, box box, sketch geometry, geom geometry
) ON COMMIT DROP;
-- Two pieces that may come within reach of each other. `margin` is that reach in degrees, east and north.
CREATE TEMP TABLE piece_pair (
    a_id int, b_id int, a_fid bigint, twin_fid bigint, b_fid bigint, b_box box, margin point
) ON COMMIT DROP;
-- What two polygons share apart from their common segments, by the kinds of `contact_kind`. The lower fid comes first.
CREATE TEMP TABLE contact (
    zone_fid bigint, neighbour_fid bigint, kind text, length_um bigint, boundary geometry
) ON COMMIT DROP;
-- The edges that leave the chunk's zones.
CREATE TEMP TABLE found (
    zone_fid bigint, neighbour_fid bigint, shared_length_m float8, weight float8, boundary geometry
) ON COMMIT DROP;
-- Coordinates hardly compress, so the server is told not to try.
ALTER TABLE piece ALTER sketch SET STORAGE PLAIN, ALTER geom SET STORAGE PLAIN;
ALTER TABLE contact ALTER boundary SET STORAGE EXTERNAL;
ALTER TABLE found ALTER boundary SET STORAGE EXTERNAL;

-- name: lock_chunk
-- A scheduler may run a chunk twice at once. With this lock the second run waits, and then finds nothing to change.
SELECT pg_advisory_xact_lock(hashtextextended('zoneclf graph ' || %(graph_id)s || %(fids)b::bigint[]::text, 0));

-- name: match_segments
-- Cuts the outlines into pieces: the runs of segments that two zones have in common, and short lengths of the rest.
WITH part AS MATERIALIZED (
    SELECT * FROM outlines_around(%(dataset)s, %(fids)b::bigint[], reach_m(2, %(tolerance_m)s, %(gap_m)s))
), segment AS NOT MATERIALIZED (
    SELECT id, wkb, generate_series(0, segments - 1) AS n FROM part
), twin AS (
    -- Neighbours pass a common segment in opposite directions, so it ascends for one of them only. Joining the
    -- segments that ascend to the others, reversed, therefore finds each common segment once.
    SELECT least(a.id, b.id) AS id, greatest(a.id, b.id) AS twin_id, CASE WHEN a.id < b.id THEN a.n ELSE b.n END AS n,
           a.n + b.n AS n_sum
    FROM (SELECT id, n, vertices(wkb, n, 2) AS key FROM segment WHERE ascends(wkb, n) OFFSET 0) a
    JOIN (
        SELECT id, n, vertices(wkb, n + 1, 1) || vertices(wkb, n, 1) AS key FROM segment WHERE NOT ascends(wkb, n) OFFSET 0
    ) b USING (key)
), run AS MATERIALIZED (
    -- Along a run, one side counts its segments up and the other down, so the sum of the two numbers stays the same.
    -- A group with that sum is nearly always one unbroken run, and then its first and last segment describe it.
    SELECT id, twin_id, n_sum, unnest(CASE
               WHEN max(n) - min(n) + 1 = count(*) THEN int4multirange(int4range(min(n), max(n) + 1))
               ELSE (SELECT range_agg(int4range(each, each + 1)) FROM unnest(array_agg(n)) AS each)
           END) AS span
    FROM twin GROUP BY id, twin_id, n_sum
), taken AS (
    SELECT id, range_agg(span) AS spans
    FROM (
        SELECT id, span FROM run
        UNION ALL
        SELECT twin_id, int4range(n_sum + 1 - upper(span), n_sum + 1 - lower(span)) FROM run
    ) both_sides
    GROUP BY id
), loose AS (
    SELECT fid, own, wkb, unnest(int4multirange(int4range(0, segments)) - coalesce(spans, '{}')) AS span
    FROM part LEFT JOIN taken USING (id)
)
INSERT INTO piece (id, fid, twin_fid, own, box, sketch, geom)
SELECT row_number() OVER (), fid, twin_fid, own, geom::box, ST_Simplify(geom, sketch_degrees(), true), geom
FROM (
    SELECT a.fid, b.fid AS twin_fid, a.own OR b.own AS own, line_part(a.wkb, lower(span), upper(span)) AS geom
    FROM part a JOIN (run JOIN part b ON b.id = twin_id) ON a.id = run.id WHERE a.fid <> b.fid
    UNION ALL
    SELECT fid, NULL, own, line_part(wkb, first, least(first + 32, last))
    FROM (SELECT fid, own, wkb, generate_series(lower(span), upper(span) - 1, 32) AS first, upper(span) AS last FROM loose) cuts
    OFFSET 0
) cut;

-- name: index_pieces
-- Indexes the loose pieces. A search reads every entry of the pages that it visits, so nearly empty pages are quickest.
CREATE INDEX ON piece USING gist (box) WITH (fillfactor = 20) WHERE twin_fid IS NULL;

-- name: pair_pieces
-- Finds the loose pieces of other zones around each piece. A piece with a twin looks too, because where plans overlap,
-- a boundary can have one neighbour vertex for vertex and another within the tolerance.
INSERT INTO piece_pair
SELECT a.id, b.id, a.fid, a.twin_fid, b.fid, box_with_margin(b.box, margin), margin
FROM (
    SELECT id, fid, twin_fid, own, box, sketch,
           point(degrees_east(reach_m, (box[1])[1], (box[0])[1]), reach_m / 110000) AS margin
    FROM piece, reach_m(2, %(tolerance_m)s, %(gap_m)s) WHERE own OR twin_fid IS NOT NULL OFFSET 0
) a, LATERAL (
    SELECT id, fid, box, sketch FROM piece b
    WHERE b.twin_fid IS NULL AND b.box && box_with_margin(a.box, margin) AND b.fid <> a.fid
      -- Two loose pieces of the chunk find each other, and only one of the two finds is kept.
      AND CASE WHEN a.twin_fid IS NULL THEN a.fid < b.fid OR NOT b.own ELSE b.fid <> a.twin_fid AND (a.own OR b.own) END
    OFFSET 0
) b
-- Most pieces whose boxes meet lie on two sides of a street. Their sketches show that at a fraction of the cost.
WHERE ST_DWithin(a.sketch, b.sketch, margin[0] + 2 * sketch_degrees());

-- name: match_pieces
-- Finds where the segments of paired pieces lie on each other (flush), within the tolerance (near) or across a gap
-- (facing). One segment of a pair runs from P to Q, and the other from R to S.
WITH a_segment AS (
    SELECT a_fid, twin_fid, b_fid, b_id, x1, y1, x2, y2, box_with_margin(s.box, margin) AS reach,
           (margin[0] / margin[1]) ^ 2 AS north_weight  -- makes up for a degree north being longer than a degree east
    FROM (SELECT id, s.* FROM piece, segments(geom) s WHERE id IN (SELECT a_id FROM piece_pair)) s
    JOIN piece_pair ON a_id = s.id AND s.box && b_box
    OFFSET 0
), b_segment AS (
    SELECT id, s.* FROM piece, segments(geom) s WHERE id IN (SELECT b_id FROM piece_pair)
), candidate AS (
    SELECT a_fid, twin_fid, b_fid, a.x1, a.y1, a.x2, a.y2, b.x1 AS rx, b.y1 AS ry, b.x2 AS sx, b.y2 AS sy,
           (a.x2 - a.x1) * (b.x2 - b.x1) + (a.y2 - a.y1) * (b.y2 - b.y1) * north_weight < 0 AS opposed
    FROM a_segment a JOIN b_segment b ON b.id = b_id AND b.box && a.reach
    OFFSET 0
), pair AS (
    -- Neighbours run in opposite directions. A segment that runs the same way is opposed to its twin, if it has one.
    SELECT CASE WHEN opposed THEN a_fid ELSE twin_fid END AS a_fid, b_fid, twin_fid IS NULL AS loose,
           CASE WHEN opposed THEN x1 ELSE x2 END AS px, CASE WHEN opposed THEN y1 ELSE y2 END AS py,
           CASE WHEN opposed THEN x2 ELSE x1 END AS qx, CASE WHEN opposed THEN y2 ELSE y1 END AS qy, rx, ry, sx, sy
    FROM candidate WHERE opposed OR twin_fid IS NOT NULL
    OFFSET 0
), stretch AS (
    -- Measuring along the longer segment gives the same figure from either side.
    SELECT a_fid, b_fid, loose, long.*, s.*
    FROM (SELECT *, (abs(qx - px) + abs(qy - py), px, py) > (abs(sx - rx) + abs(sy - ry), rx, ry) AS longer FROM pair OFFSET 0) p,
    LATERAL (
        SELECT px, py, qx, qy, rx, ry, sx, sy WHERE longer UNION ALL SELECT rx, ry, sx, sy, px, py, qx, qy WHERE NOT longer
    ) long,
    alongside(long.px, long.py, long.qx, long.qy, long.rx, long.ry, long.sx, long.sy) s
), counted AS (
    -- Where a zone is stored twice, its neighbour's segments have two twins and come up twice, but count once.
    SELECT DISTINCT a_fid, b_fid, k.kind, round(1e6 * (k.to_m - k.from_m)) AS length_um,
           px + (qx - px) * k.from_m / segment_m AS x1, py + (qy - py) * k.from_m / segment_m AS y1,
           px + (qx - px) * k.to_m / segment_m AS x2, py + (qy - py) * k.to_m / segment_m AS y2
    FROM stretch, contact_kind(segment_m, from_m, to_m, from_offset_m, to_offset_m, py, %(tolerance_m)s, %(gap_m)s) k
    WHERE k.kind <> 'facing' OR loose AND in_sight(
        %(dataset)s, px, py, qx, qy, (k.from_m + k.to_m) / 2 / segment_m, k.offset_m, %(tolerance_m)s
    )
)
INSERT INTO contact (zone_fid, neighbour_fid, kind, length_um, boundary)
SELECT least(a_fid, b_fid), greatest(a_fid, b_fid), kind, sum(length_um),
       ST_Collect(ST_MakeLine(ST_Point(x1, y1, 4326), ST_Point(x2, y2, 4326)))
FROM counted GROUP BY 1, 2, 3;

-- name: link_polygons
-- Adds up what each pair shares, in whole micrometres, so that the sum is the same in any order.
INSERT INTO found
SELECT z.fid, other_fid, length_m, least(length_m / nullif(perimeter_m, 0), 1), CASE WHEN z.fid < other_fid THEN boundary END
FROM (
    SELECT zone_fid, neighbour_fid, sum(length_um)::float8 / 1e6 AS length_m, ST_Collect(boundary) AS boundary
    FROM (
        SELECT * FROM contact
        UNION ALL
        SELECT least(fid, twin_fid), greatest(fid, twin_fid), 'same',
               ceil(1e6 * line_length_m(geom, (box[1])[1], (box[0])[1]))::bigint, geom
        FROM piece WHERE twin_fid IS NOT NULL AND own
    ) contacts
    GROUP BY zone_fid, neighbour_fid
    -- Without an exact contact, require a length that two overlapping corners cannot reach.
    HAVING bool_or(kind = 'same' AND length_um > 0 OR kind = 'flush' AND length_um > 1000)
        OR sum(length_um) > 2e6 * greatest(%(tolerance_m)s, 0.5)
) pairs, LATERAL (VALUES (zone_fid, neighbour_fid), (neighbour_fid, zone_fid)) AS both_ways (fid, other_fid)
JOIN (SELECT fid, perimeter_m FROM zone WHERE fid = ANY (%(fids)b::bigint[]) OFFSET 0) z USING (fid);

-- name: drop_overlaps
-- At tolerance 0, removes the edges between polygons that overlap. Reprojection can bend a straight boundary into its
-- neighbour at a T-junction, so a pair with a flush contact may overlap by as much as that bend explains.
DELETE FROM found
WHERE (
    SELECT CASE WHEN ST_Touches(a.geom, b.geom) THEN false
                ELSE ST_Area(in_metres(ST_Intersection(a.geom, b.geom), latitude))
                     > shared_length_m * bend_m(longest_m / 2, longest_m, latitude) END
    FROM (SELECT fid, geom, perimeter_m FROM zone WHERE fid = least(zone_fid, neighbour_fid)) a,
         (SELECT fid, geom, perimeter_m FROM zone WHERE fid = greatest(zone_fid, neighbour_fid)) b,
         greatest(ST_YMin(a.geom), ST_YMin(b.geom)) AS latitude,
         coalesce((SELECT greatest(a.perimeter_m, b.perimeter_m) / 2 WHERE (a.fid, b.fid) IN (
             SELECT zone_fid, neighbour_fid FROM contact WHERE kind = 'flush'
         )), 0) AS longest_m
);

-- name: link_lines
-- Links lines that have a vertex in common, or of which one ends within the tolerance of the other.
INSERT INTO found
SELECT a.fid, b.fid, 0, 1::float8 / count(*) OVER (PARTITION BY a.fid)
FROM (SELECT fid, line_geom AS geom FROM zone WHERE fid = ANY (%(fids)b::bigint[])) a,
     graph g, zones_in_reach(g, a.geom, 1) b
WHERE g.id = %(graph_id)s AND b.fid <> a.fid AND lines_meet(a.geom, b.geom, reach_m(1, g.tolerance_m, g.gap_m));

-- name: gather_points
-- Gives each point zone around the chunk one position, to the centimetre.
INSERT INTO piece (fid, own, box, geom)
SELECT fid, fid = ANY (%(fids)b::bigint[]), site::box, site
FROM zone, ST_SnapToGrid(ST_Centroid(point_geom), 1e-7) AS site
WHERE fid = ANY (ARRAY(SELECT points_around(%(graph_id)s, %(fids)b::bigint[])));

-- name: link_points
-- Links points that have no other between them (the Gabriel graph), weighted by inverse distance. That graph is part of
-- the Delaunay triangulation, so the sides of the triangles in each grid cell are the only candidates.
WITH cells AS (
    SELECT cell(geom, 0.05) AS cell, ST_Extent(geom) AS extent FROM piece WHERE own GROUP BY 1
), site AS MATERIALIZED (
    SELECT c.cell, fid, own AND cell(geom, 0.05) = c.cell AS own, geom, in_metres(geom, ST_YMin(extent)) AS flat
    FROM cells c, LATERAL (
        SELECT * FROM piece WHERE twin_fid IS NULL AND box && widened(extent, reach_m(0, 0, 0))::box OFFSET 0
    ) p
), delaunay AS (
    SELECT cell, (ST_Dump(ST_DelaunayTriangles(ST_Collect(flat), flags => 1))).geom AS side FROM site GROUP BY cell
), ends AS MATERIALIZED (
    SELECT cell, ST_PointN(side, n) AS one, ST_PointN(side, 3 - n) AS other FROM delaunay, generate_series(1, 2) AS n
    UNION ALL
    -- The triangulation merges points at one position, so these are paired apart from it.
    SELECT cell, flat, flat FROM site GROUP BY cell, flat HAVING count(*) > 1
), candidate AS MATERIALIZED (
    SELECT a.fid AS zone_fid, b.fid AS neighbour_fid, a.geom AS a, b.geom AS b,
           ST_Length(in_metres(ST_MakeLine(a.geom, b.geom), (ST_Y(a.geom) + ST_Y(b.geom)) / 2)) AS distance_m
    FROM (SELECT site.*, other FROM ends JOIN site ON (site.cell, flat) = (ends.cell, one) WHERE own OFFSET 0) a
    JOIN site b ON (b.cell, b.flat) = (a.cell, a.other) AND b.fid <> a.fid
)
INSERT INTO found
SELECT zone_fid, neighbour_fid, 0, closeness / sum(closeness) OVER (PARTITION BY zone_fid)::float8
FROM candidate, int8(1e12 / greatest(distance_m, 1)) AS closeness  -- whole numbers add up the same in any order
WHERE CASE WHEN distance_m <= reach_m(0, 0, 0) THEN NOT EXISTS (
    SELECT FROM piece third
    WHERE twin_fid IS NULL AND box && widened(ST_LineInterpolatePoint(ST_MakeLine(a, b), 0.5), 0.51 * distance_m)::box
      AND lies_between(third.geom, a, b)
) END;

-- name: write_edges
-- Makes the edges that leave the chunk's zones equal to those found. It writes only what differs, and counts that.
WITH stored AS MATERIALIZED (
    SELECT ctid AS place, * FROM edge WHERE zone_fid = ANY (%(fids)b::bigint[]) AND graph_id = %(graph_id)s
), difference AS MATERIALIZED (
    SELECT zone_fid, neighbour_fid, found.shared_length_m, found.weight, stored.place
    FROM found FULL JOIN stored USING (zone_fid, neighbour_fid)
    WHERE (found.shared_length_m, found.weight) IS DISTINCT FROM (stored.shared_length_m, stored.weight)
), removed AS (
    DELETE FROM edge WHERE ctid = ANY (ARRAY(SELECT place FROM difference WHERE weight IS NULL))
), changed AS (
    INSERT INTO edge (zone_fid, graph_id, neighbour_fid, shared_length_m, weight)
    SELECT zone_fid, %(graph_id)s, neighbour_fid, shared_length_m, weight FROM difference
    WHERE place IS NOT NULL AND weight IS NOT NULL
    ON CONFLICT (zone_fid, graph_id, neighbour_fid)
    DO UPDATE SET shared_length_m = excluded.shared_length_m, weight = excluded.weight
), added AS (
    INSERT INTO edge (zone_fid, graph_id, neighbour_fid, shared_length_m, weight)
    SELECT zone_fid, %(graph_id)s, neighbour_fid, shared_length_m, weight FROM difference WHERE place IS NULL
    ORDER BY zone_fid, neighbour_fid
)
SELECT count(*) FROM difference;

-- name: draw_edges
-- Stores the lines that maps show, once for each pair.
WITH anchor AS MATERIALIZED (
    SELECT fid, ST_PointOnSurface(coalesce(geom, line_geom, point_geom)) AS point FROM zone
    WHERE fid = ANY (ARRAY(SELECT unnest(ARRAY[zone_fid, neighbour_fid]) FROM found WHERE zone_fid < neighbour_fid))
)
INSERT INTO edge_line AS stored (fid, graph_id, zone_fid, neighbour_fid, shared_length_m, link, boundary)
SELECT edge_fid(zone_fid, neighbour_fid), %(graph_id)s, zone_fid, neighbour_fid, shared_length_m,
       ST_MakeLine(a.point, b.point), ST_CollectionExtract(boundary, 2)
FROM found JOIN anchor a ON a.fid = zone_fid JOIN anchor b ON b.fid = neighbour_fid
WHERE zone_fid < neighbour_fid
ON CONFLICT (fid, graph_id) DO UPDATE
SET shared_length_m = excluded.shared_length_m, link = excluded.link, boundary = excluded.boundary
WHERE (stored.shared_length_m, stored.link, stored.boundary)
      IS DISTINCT FROM (excluded.shared_length_m, excluded.link, excluded.boundary);

-- name: forget_vacated
-- Drops the places whose edges have been redone.
DELETE FROM vacated WHERE id = ANY (%(vacated_ids)s::bigint[]);

-- name: measure_shapes
-- Gives a plan's new and redrawn zones their compactness and elongation. They are listed before the first is written,
-- because the planner may look each one up by reading all of `shape` if that table is small at the start.
INSERT INTO shape (fid, compactness, elongation)
SELECT fid, least(coalesce(4 * pi() * area_m2 / nullif(perimeter_m, 0) ^ 2, 0), 1),
       elongation(coalesce(geom, line_geom, point_geom))
FROM zone
WHERE fid = ANY (ARRAY(
    SELECT fid FROM zone z WHERE plan_id = %(id)s AND (SELECT true FROM shape WHERE shape.fid = z.fid) IS NULL
))
ON CONFLICT DO NOTHING;

-- name: names
-- The plan and region of each given zone, in the order given.
SELECT z.plan, z.region FROM unnest(%(fids)b::bigint[]) WITH ORDINALITY AS wanted (fid, place) JOIN zone z USING (fid)
ORDER BY place;
