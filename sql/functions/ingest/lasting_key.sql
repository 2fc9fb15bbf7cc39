-- A hash of the id, symbol and outline with which a zone first came. It outlasts every update, and a rebuilt database has it too.
CREATE OR REPLACE FUNCTION zoneclf_store.lasting_key(z zoneclf_store.zone) RETURNS uuid
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN coalesce(
    z.first_key,
    md5(coalesce(z.zone_id, '') || chr(31) || coalesce(z.symbol, '') || md5(ST_AsBinary(coalesce(z.geom, z.line_geom, z.point_geom))))::uuid
);
