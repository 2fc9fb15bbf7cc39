-- Some stretches of a ring, given as ranges of segments, cut into lines that are short enough to have tight boxes.
CREATE OR REPLACE FUNCTION zoneclf_store.pieces(ring_wkb bytea, stretches int4multirange) RETURNS SETOF geometry
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT zoneclf_store.ring_part(ring_wkb, first, least(first + 16, last))
    FROM (
        SELECT generate_series(lower(stretch), upper(stretch) - 1, 16) AS first, upper(stretch) AS last
        FROM (SELECT unnest(stretches) AS stretch) each
    ) cuts;
END;
