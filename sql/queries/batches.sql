-- name: zones
-- A dataset's zones, or those in `fids`, packed for NumPy: fixed-width records, and texts that each end in a NUL.
SELECT string_agg(
           int8send(z.fid) || int8send(z.key) || int4send(z.plan_id) || uuid_send(coalesce(c.cut_hash, '00000000000000000000000000000000'))
           || uuid_send(coalesce(CASE WHEN c.cut_hash IS NOT NULL THEN z.text_hash END, '00000000000000000000000000000000'))
           || float4send(z.area_m2::real) || float4send(z.perimeter_m::real)
           || float4send(coalesce(s.compactness, 0)) || float4send(coalesce(s.elongation, 0))
           || float4send(ST_XMin(box)::real) || float4send(ST_YMin(box)::real), ''
       ) AS records,
       string_agg(
           textsend(z.region) || '\x00' || textsend(coalesce(z.symbol, '')) || '\x00'
           || textsend(coalesce(z.known_label, '')) || '\x00', ''
       ) AS names
FROM zone z
CROSS JOIN LATERAL (SELECT coalesce(z.geom, z.line_geom, z.point_geom)::box2d AS box OFFSET 0) extent
LEFT JOIN shape s USING (fid)
LEFT JOIN text_cut c ON c.text_hash = z.text_hash AND c.words = %(words)s
WHERE CASE WHEN %(fids)b::bigint[] IS NULL THEN z.plan_id IN (SELECT id FROM plan WHERE dataset = %(dataset)s)
           ELSE z.fid = ANY (%(fids)b::bigint[]) END
GROUP BY z.fid >> 18;  -- a value holds at most 1 GB

-- name: edges
-- The edges that leave those zones.
SELECT string_agg(int8send(zone_fid) || int8send(neighbour_fid) || float4send(weight::real), '') AS records
FROM edge
WHERE graph_id = %(graph_id)s AND (%(fids)b::bigint[] IS NULL OR zone_fid = ANY (%(fids)b::bigint[]))
GROUP BY zone_fid >> 18;

-- name: texts
-- The text and vector of each hash in a run of 16-byte hashes, with its place in the run.
SELECT place, (SELECT text FROM text_cut c WHERE c.cut_hash = e.cut_hash LIMIT 1), vector_send(e.vector) AS vector
FROM generate_series(0, length(%(hashes)s) / 16 - 1) AS place
JOIN embedding e ON e.encoder_id = %(encoder_id)s AND e.cut_hash = encode(substr(%(hashes)s, 16 * place + 1, 16), 'hex')::uuid;

-- name: onward
-- The texts of these zones, in their order, up to `onward_words` past the cut.
SELECT first_words(zone_text(map_text, supplied_text), %(words)s::int + %(onward_words)s::int)
FROM unnest(%(fids)b::bigint[]) WITH ORDINALITY AS wanted (fid, place) JOIN zone USING (fid)
ORDER BY place;

-- name: context
-- All that a prediction for these zones reads: those within `hops` edges of them.
SELECT within_hops(%(fids)b::bigint[], %(graph_id)s, %(hops)s);
