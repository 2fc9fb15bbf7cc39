-- Judges a stretch that `alongside` has found, and gives the part of it that counts:
--   flush:  the segments lie on each other, but for what reprojection does to a straight line;
--   near:   they are within the tolerance, with a gap or an overlap between them;
--   facing: they are further apart than that, by no more than the gap.
-- Two segments that drift further apart than the limit count up to that place, if they are parallel within 2 degrees.
-- At a wider angle they only form a corner, and nothing counts.
CREATE OR REPLACE FUNCTION zoneclf_store.contact_kind(
    segment_m float8, start_m float8, end_m float8, start_offset_m float8, end_offset_m float8,
    latitude float8, tolerance_m float8, gap_m float8
) RETURNS TABLE (kind text, from_m float8, to_m float8, offset_m float8)
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT CASE WHEN flush THEN 'flush' WHEN offset_m <= tolerance_m THEN 'near' ELSE 'facing' END, from_m, to_m, offset_m
    FROM (
        SELECT flush, from_m, to_m, start_offset_m + slope * ((from_m + to_m) / 2 - start_m) AS offset_m
        FROM (
            SELECT flush, slope,
                   CASE WHEN flush OR whole THEN start_m ELSE greatest(start_m, least(at_inner, at_outer)) END AS from_m,
                   CASE WHEN flush OR whole THEN end_m ELSE least(end_m, greatest(at_inner, at_outer)) END AS to_m
            FROM (
                SELECT *, start_m + (-tolerance_m - start_offset_m) / nullif(slope, 0) AS at_inner,
                          start_m + (greatest(tolerance_m, gap_m) - start_offset_m) / nullif(slope, 0) AS at_outer
                FROM (
                    SELECT greatest(abs(start_offset_m), abs(end_offset_m))
                           <= zoneclf_store.bend_m(greatest(end_m - start_m, segment_m / 2), segment_m, latitude) AS flush,
                           least(start_offset_m, end_offset_m) >= -tolerance_m
                           AND greatest(start_offset_m, end_offset_m) <= greatest(tolerance_m, gap_m) AS whole,
                           (end_offset_m - start_offset_m) / (end_m - start_m) AS slope
                    OFFSET 0
                ) tests
                WHERE flush OR whole OR slope <> 0 AND abs(slope) < tand(2)
            ) crossings OFFSET 0
        ) parts
        WHERE to_m > from_m
    ) kept;
END;
