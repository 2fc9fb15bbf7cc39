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
        -- A first build takes every zone anyway.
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
    -- Geometries sort along a Hilbert curve. A zone costs as much as 30 vertices, apart from its own.
    SELECT fid, dimension, sum(bytes / 16 + 30) OVER (curve ROWS UNBOUNDED PRECEDING) AS vertices,
           sum(bytes / 16 + 30) OVER (PARTITION BY dimension) + 1 AS total
    FROM stale
    WINDOW curve AS (PARTITION BY dimension ORDER BY ST_Point(ST_XMin(extent), ST_YMin(extent), 4326))
)
SELECT dimension, array_agg(fid)::text AS fids, count(*) AS zones
FROM ordered
-- Equal chunks, and an even number unless there is little to do, keep two cores busy to the end.
GROUP BY dimension, vertices * CASE WHEN total < %(chunk_vertices)s / 10 THEN 1 ELSE 2 * (total / %(chunk_vertices)s / 2 + 1) END / total
ORDER BY dimension, min(vertices);

-- name: open_chunk
-- Makes room for a chunk's work. The planner has no statistics for it, so it is told to join by hash and read by index.
SELECT set_config(name, 'off', true)
FROM unnest(ARRAY['enable_mergejoin', 'enable_nestloop', 'enable_memoize', 'enable_seqscan', 'enable_bitmapscan']) AS name;
SET LOCAL work_mem = '64MB';
SET LOCAL synchronous_commit = off;  -- progress.note waits for the disk, once for all chunks
CREATE TEMP TABLE matched (fid bigint, own boolean, box box2d, forwards bytea, taken int4multirange) ON COMMIT DROP;
CREATE TEMP TABLE piece (id int GENERATED ALWAYS AS IDENTITY (CACHE 1000), fid bigint, own boolean, loose boolean, geom geometry) ON COMMIT DROP;
CREATE TEMP TABLE contact (
    zone_fid bigint, neighbour_fid bigint, kind text, length_um bigint, boundary geometry
) ON COMMIT DROP;
CREATE TEMP TABLE found (
    zone_fid bigint, neighbour_fid bigint, shared_length_m float8, weight float8, boundary geometry
) ON COMMIT DROP;
ALTER TABLE matched ALTER forwards SET STORAGE EXTERNAL;  -- coordinates hardly compress
ALTER TABLE contact ALTER boundary SET STORAGE EXTERNAL;
ALTER TABLE found ALTER boundary SET STORAGE EXTERNAL;

-- name: lock_chunk
-- A scheduler may run a chunk twice at once. The second waits, and finds nothing to change.
SELECT pg_advisory_xact_lock(hashtextextended('zoneclf graph ' || %(graph_id)s || %(fids)s, 0));

-- name: match_segments
-- Finds the segments that two polygons have in common, and cuts the rest of their boundaries into short pieces.
WITH ring AS MATERIALIZED (
    SELECT * FROM rings_around(%(graph_id)s, %(fids)s::bigint[])
), common AS MATERIALIZED (
    SELECT a.id, b.fid AS neighbour_fid, range_agg(int4range(a.n, a.n + 1)) AS stretches
    FROM (
        SELECT id, fid, n, segment_key(forwards, n) AS key
        FROM (SELECT id, fid, forwards, generate_series(0, segments - 1) AS n FROM ring) numbered OFFSET 0
    ) a
    JOIN (SELECT fid, segment_key(backwards, generate_series(0, segments - 1)) AS key FROM ring) b
      ON b.key = a.key AND b.fid <> a.fid
    GROUP BY a.id, b.fid
), shared AS (
    INSERT INTO contact (zone_fid, neighbour_fid, kind, length_um, boundary)
    SELECT fid, neighbour_fid, 'same', ceil(1e6 * line_length_m(line, ST_YMin(line), ST_YMax(line))),
           CASE WHEN fid < neighbour_fid THEN line END
    FROM (
        SELECT fid, neighbour_fid, ring_part(forwards, lower(stretch), upper(stretch)) AS line
        FROM ring JOIN (SELECT id, neighbour_fid, unnest(stretches) AS stretch FROM common) c USING (id)
        WHERE own OFFSET 0
    ) lines
), parted AS MATERIALIZED (
    SELECT ring.*, taken FROM ring LEFT JOIN (SELECT id, range_agg(stretches) AS taken FROM common GROUP BY id) c USING (id)
), kept AS (
    INSERT INTO matched SELECT fid, own, box, forwards, taken FROM parted WHERE taken IS NOT NULL
)
INSERT INTO piece (fid, own, loose, geom)
SELECT fid, own, true, geom FROM parted, pieces(forwards, int4multirange(int4range(0, segments)) - coalesce(taken, '{}')) AS geom;

-- name: index_pieces
-- Only a piece that no other zone has vertex for vertex needs to look for a neighbour.
CREATE INDEX ON piece USING gist (geom) WHERE loose;

-- name: add_matched_pieces
-- Where plans overlap, a boundary can have one neighbour vertex for vertex and another within the tolerance.
INSERT INTO piece (fid, own, loose, geom)
SELECT fid, own, false, geom
FROM (
    SELECT fid, own, taken, substr(forwards, 1) AS forwards FROM matched m  -- substr reads a long ring only once
    WHERE (
        SELECT true FROM piece p
        WHERE p.loose AND p.geom && widened(m.box, reach_m(2, %(tolerance_m)s, 0)) AND p.fid <> m.fid AND (p.own OR m.own)
        LIMIT 1
    ) OFFSET 0
) m, pieces(forwards, taken) AS geom;

-- name: match_pieces
-- Finds where the remaining segments lie on each other (flush), within the tolerance (near) or across a gap (facing).
WITH close AS MATERIALIZED (
    SELECT a.id AS a_id, b.id AS b_id, a.fid AS a_fid, b.fid AS b_fid, a.loose, east, north
    FROM (
        SELECT *, degrees_east(reach_m, geom) AS east, reach_m / 110000 AS north
        FROM piece, reach_m(2, %(tolerance_m)s, %(gap_m)s) OFFSET 0
    ) a, LATERAL (
        SELECT * FROM piece b
        WHERE b.loose AND b.geom && ST_Expand(a.geom, east, north)
          AND (a.own OR b.own) AND (a.fid < b.fid OR NOT a.loose AND a.fid <> b.fid)
        OFFSET 0
    ) b
    WHERE ST_DWithin(a.geom, b.geom, east)
), segment AS MATERIALIZED (
    SELECT id, s.* FROM piece, segments(geom) s WHERE id IN (SELECT unnest(ARRAY[a_id, b_id]) FROM close)
), pair AS (
    SELECT a_fid, b_fid, loose, p.x1 AS px, p.y1 AS py, p.x2 AS qx, p.y2 AS qy, r.x1 AS rx, r.y1 AS ry, r.x2 AS sx, r.y2 AS sy,
           (abs(p.x2 - p.x1) + abs(p.y2 - p.y1), p.x1, p.y1) > (abs(r.x2 - r.x1) + abs(r.y2 - r.y1), r.x1, r.y1) AS longer
    FROM close JOIN segment p ON p.id = a_id JOIN segment r ON r.id = b_id
    WHERE p.x_min - east <= r.x_max AND r.x_min - east <= p.x_max AND p.y_min - north <= r.y_max AND r.y_min - north <= p.y_max
      AND (p.x2 - p.x1) * (r.x2 - r.x1) * north * north + (p.y2 - p.y1) * (r.y2 - r.y1) * east * east < 0  -- opposed
    OFFSET 0
), stretch AS (
    SELECT a_fid, b_fid, loose, long.*, s.*
    FROM pair,
    -- Measuring along the longer segment gives the same figure from either side.
    LATERAL (
        SELECT px, py, qx, qy, rx, ry, sx, sy WHERE longer UNION ALL SELECT rx, ry, sx, sy, px, py, qx, qy WHERE NOT longer
    ) long,
    alongside(long.px, long.py, long.qx, long.qy, long.rx, long.ry, long.sx, long.sy) s
), found AS (
    SELECT a_fid, b_fid, k.kind, round(1e6 * (k.to_m - k.from_m)) AS length_um,
           ST_MakeLine(ST_Point(px + (qx - px) * k.from_m / segment_m, py + (qy - py) * k.from_m / segment_m, 4326),
                       ST_Point(px + (qx - px) * k.to_m / segment_m, py + (qy - py) * k.to_m / segment_m, 4326)) AS line
    FROM stretch, contact_kind(segment_m, from_m, to_m, from_offset_m, to_offset_m, py, %(tolerance_m)s, %(gap_m)s) k
    WHERE k.kind <> 'facing' OR loose AND in_sight(
        %(dataset)s, px, py, qx, qy, (k.from_m + k.to_m) / 2 / segment_m, k.offset_m, %(tolerance_m)s
    )
)
INSERT INTO contact (zone_fid, neighbour_fid, kind, length_um, boundary)
SELECT zone_fid, neighbour_fid, kind, length_um, CASE WHEN zone_fid < neighbour_fid THEN line END
FROM (SELECT a_fid, b_fid, kind, sum(length_um) AS length_um, ST_Collect(line) AS line FROM found GROUP BY 1, 2, 3) sums,
LATERAL (VALUES (a_fid, b_fid), (b_fid, a_fid)) AS both_ways (zone_fid, neighbour_fid);

-- name: link_polygons
-- Sums the contacts of each pair. Where an exact contact is lacking, it takes more than two sloppy corners can share.
INSERT INTO found
SELECT zone_fid, neighbour_fid, length_m, least(length_m / nullif(perimeter_m, 0), 1), boundary
FROM (
    SELECT zone_fid, neighbour_fid, sum(length_um)::float8 / 1e6 AS length_m, ST_Collect(boundary) AS boundary
    FROM contact WHERE zone_fid = ANY (%(fids)s::bigint[])
    GROUP BY zone_fid, neighbour_fid
    HAVING bool_or(kind = 'same' AND length_um > 0 OR kind = 'flush' AND length_um > 1000)
        OR sum(length_um) > 2e6 * greatest(%(tolerance_m)s, 0.5)
) pairs
LEFT JOIN (SELECT fid, perimeter_m FROM zone WHERE fid = ANY (%(fids)s::bigint[]) OFFSET 0) z ON z.fid = zone_fid;

-- name: drop_overlaps
-- At tolerance 0, polygons that overlap do not touch. A sliver that reprojection leaves at a T-junction is no overlap.
DELETE FROM found
WHERE (
    SELECT CASE WHEN ST_Touches(a.geom, b.geom) THEN false
                ELSE ST_Area(in_metres(ST_Intersection(a.geom, b.geom), latitude))
                     > shared_length_m * bend_m(longest_m / 2, longest_m, latitude) END
    FROM (SELECT geom, perimeter_m FROM zone WHERE fid = least(zone_fid, neighbour_fid)) a,
         (SELECT geom, perimeter_m FROM zone WHERE fid = greatest(zone_fid, neighbour_fid)) b,
         greatest(ST_YMin(a.geom), ST_YMin(b.geom)) AS latitude,
         coalesce((SELECT greatest(a.perimeter_m, b.perimeter_m) / 2 WHERE (zone_fid, neighbour_fid) IN (
             SELECT zone_fid, neighbour_fid FROM contact WHERE kind = 'flush'
         )), 0) AS longest_m
);

-- name: link_lines
-- Links lines that have a vertex in common, or of which one ends within the tolerance of the other.
INSERT INTO found
SELECT a.fid, b.fid, 0, 1::float8 / count(*) OVER (PARTITION BY a.fid)
FROM (SELECT fid, line_geom AS geom FROM zone WHERE fid = ANY (%(fids)s::bigint[])) a,
     graph g, zones_in_reach(g, a.geom, 1) b
WHERE g.id = %(graph_id)s AND b.fid <> a.fid AND lines_meet(a.geom, b.geom, reach_m(1, g.tolerance_m, g.gap_m));

-- name: gather_points
-- Gives each point zone around the chunk one position, to the centimetre.
INSERT INTO piece (fid, own, loose, geom)
SELECT fid, fid = ANY (%(fids)s::bigint[]), true, ST_SnapToGrid(ST_Centroid(point_geom), 1e-7)
FROM zone WHERE fid = ANY (ARRAY(SELECT surroundings(%(graph_id)s, %(fids)s::bigint[], 0)));

-- name: link_points
-- Links points that have no other between them (the Gabriel graph, part of the Delaunay one), by inverse distance.
WITH cells AS (
    SELECT cell(geom, 0.05) AS cell, ST_Extent(geom) AS extent FROM piece WHERE own GROUP BY 1
), site AS MATERIALIZED (
    SELECT c.cell, fid, own AND cell(geom, 0.05) = c.cell AS own, geom, in_metres(geom, ST_YMin(extent)) AS flat
    FROM cells c, LATERAL (SELECT * FROM piece WHERE loose AND geom && widened(extent, reach_m(0, 0, 0)) OFFSET 0) p
), delaunay AS (
    SELECT cell, (ST_Dump(ST_DelaunayTriangles(ST_Collect(flat), flags => 1))).geom AS side FROM site GROUP BY cell
), ends AS MATERIALIZED (
    SELECT cell, ST_PointN(side, n) AS one, ST_PointN(side, 3 - n) AS other FROM delaunay, generate_series(1, 2) AS n
    UNION ALL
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
    WHERE loose AND third.geom && widened(ST_LineInterpolatePoint(ST_MakeLine(a, b), 0.5), 0.51 * distance_m)
      AND lies_between(third.geom, a, b)
) END;

-- name: write_edges
-- Makes the edges that leave the chunk's zones equal to those found. It writes only what differs, and counts that.
WITH stored AS MATERIALIZED (
    SELECT ctid AS place, * FROM edge WHERE zone_fid = ANY (%(fids)s::bigint[]) AND graph_id = %(graph_id)s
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
-- Gives a plan's new and redrawn zones their compactness and elongation.
INSERT INTO shape (fid, compactness, elongation)
SELECT fid, least(coalesce(4 * pi() * area_m2 / nullif(perimeter_m, 0) ^ 2, 0), 1),
       elongation(coalesce(geom, line_geom, point_geom))
FROM zone z
WHERE plan_id = %(id)s AND (SELECT true FROM shape WHERE shape.fid = z.fid) IS NULL
ON CONFLICT DO NOTHING;
