-- The share of a shape's area that lies outside `lost` and inside `outline`. Either may be NULL, for no such limit.
CREATE OR REPLACE FUNCTION zoneclf_store.share_of(shape geometry, lost geometry, outline geometry) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE
    WHEN outline IS NOT NULL AND NOT ST_Intersects(outline, shape) THEN 0
    WHEN outline IS NOT NULL AND NOT ST_Covers(outline, shape)
        THEN zoneclf_store.ground_m2(ST_Intersection(coalesce(ST_Difference(shape, lost), shape), outline)) / nullif(zoneclf_store.ground_m2(shape), 0)
    WHEN lost IS NOT NULL THEN zoneclf_store.ground_m2(ST_Difference(shape, lost)) / nullif(zoneclf_store.ground_m2(shape), 0)
    ELSE 1
END;
