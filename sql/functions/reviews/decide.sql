-- Stores decisions, and counts the zones that they reach. Each is about the zone in `fids` or, with `whole_entries`, its
-- legend entry. It gives a class (`of_class`) or says whether that is an overlay. A NULL answer withdraws the decision.
CREATE OR REPLACE FUNCTION zoneclf_store.decide(fids bigint[], whole_entries boolean[], of_class boolean, answers text[], reviewer text)
RETURNS integer
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan SET jit = off
AS $$
DECLARE
    caller text := coalesce(nullif(current_setting('role'), 'none'), session_user);
    sole zone := (SELECT z FROM zone z WHERE z.fid = fids[1] AND cardinality(fids) = 1);
    reached bigint[];
    zones int;
BEGIN
    -- An ingest of a plan locks it first as well, so the two take turns and cannot deadlock.
    PERFORM FROM plan WHERE id IN (SELECT plan_id FROM zone WHERE fid = ANY (fids)) ORDER BY id FOR NO KEY UPDATE;
    IF EXISTS (SELECT FROM unnest(fids) given WHERE NOT EXISTS (SELECT FROM zone WHERE fid = given)) OR fids IS NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = format('There is no zone with fid %s.', array_to_string(fids, ', ', 'NULL'));
    END IF;

    WITH given AS MATERIALIZED (
        SELECT z AS zone, z.fid, z.plan_id, z.entry_key, whole_entry, answer, place
        FROM unnest(fids, whole_entries, answers) WITH ORDINALITY AS d (fid, whole_entry, answer, place) JOIN zone z USING (fid)
    ), member AS MATERIALIZED (
        SELECT place, z.fid, z.area_m2, coalesce(z.geom, z.line_geom, z.point_geom) AS shape
        FROM given JOIN zone z USING (plan_id, entry_key)
        WHERE whole_entry AND z.plan_id = ANY (ARRAY(SELECT DISTINCT plan_id FROM given WHERE whole_entry))
          AND (sole.text_hash IS NULL OR (z.dataset, z.text_hash) = (sole.dataset, sole.text_hash))  -- an index finds one entry's zones
    ), entry_ground AS MATERIALIZED (
        SELECT place, ST_Collect(ST_PointOnSurface(shape)) AS points
        FROM (SELECT *, row_number() OVER (PARTITION BY place ORDER BY area_m2 DESC, fid) AS size_rank FROM member) ranked
        WHERE size_rank <= 100 GROUP BY place
    ), replaced AS (
        -- A review of an earlier wording stays, in case that comes back, unless it is itself what is withdrawn.
        DELETE FROM review WHERE (overlay IS NULL) = of_class AND id IN (
            SELECT r.id FROM given JOIN review r USING (plan_id, entry_key) WHERE whole_entry
            UNION ALL
            SELECT r.id FROM member JOIN review r USING (fid) JOIN zone z USING (fid)
            WHERE r.entry_key IS NULL AND r.whole_group AND zoneclf_store.review_holds(r, z)
            UNION ALL
            SELECT r.id FROM given JOIN review r USING (fid)
            WHERE r.entry_key IS NULL AND NOT whole_entry AND zoneclf_store.review_holds(r, zone)
               OR answer IS NULL AND (zone).review_outdated AND r.entry_key IS DISTINCT FROM given.entry_key
        )
    ), stored AS (
        INSERT INTO review (dataset, plan_id, plan, fid, entry_key, outline, ground, region, zone_id, symbol, name, map_text,
                            supplied_text, text_hash, label, cannot_tell, overlay, whole_group, reviewed_by, database_role)
        SELECT z.dataset, z.plan_id, z.plan, z.fid, CASE WHEN whole_entry THEN z.entry_key END, zoneclf_store.outline_hash(shape),
               coalesce(points, shape), z.region, CASE WHEN NOT whole_entry THEN z.zone_id END, z.symbol, z.name, z.map_text,
               z.supplied_text, z.text_hash, CASE WHEN of_class THEN nullif(answer, 'can''t tell') END,
               (answer = 'can''t tell') IS true, CASE WHEN NOT of_class THEN answer::boolean END,
               whole_entry OR answer IS NULL, coalesce(reviewer, caller), caller
        FROM given LEFT JOIN entry_ground USING (place), LATERAL (SELECT (zone).*) z, coalesce(z.geom, z.line_geom, z.point_geom) AS shape
        -- Withdrawing from one zone a class that it has only from its entry exempts it from that decision.
        WHERE answer IS NOT NULL OR of_class AND NOT whole_entry
          AND EXISTS (SELECT FROM review r WHERE (r.plan_id, r.entry_key) = (z.plan_id, z.entry_key) AND r.overlay IS NULL)
          AND NOT EXISTS (
              SELECT FROM review r
              WHERE r.fid = z.fid AND NOT r.whole_group AND r.overlay IS NULL AND zoneclf_store.review_holds(r, zone)
          )
        ORDER BY place
    )
    SELECT array_agg(DISTINCT fid), count(DISTINCT fid) FILTER (WHERE counts) INTO reached, zones
    FROM (
        SELECT fid, true AS counts FROM given WHERE NOT whole_entry
        UNION ALL
        SELECT fid, NOT EXISTS (
            SELECT FROM review r JOIN zone z USING (fid)
            WHERE r.fid = member.fid AND NOT r.whole_group AND (r.overlay IS NULL) = of_class AND zoneclf_store.review_holds(r, z)
        ) FROM member
    ) every;
    PERFORM zoneclf_store.apply_reviews(reached);
    RETURN zones;
END $$;
