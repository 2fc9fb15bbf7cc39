CREATE OR REPLACE FUNCTION zoneclf.review_rows(dataset text, decisions jsonb, reviewer text DEFAULT NULL, skip_changed boolean DEFAULT false)
RETURNS TABLE (place text, outcome text)
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan SET jit = off
AS $$
#variable_conflict use_column
DECLARE
    resolved jsonb;
    fault text;
BEGIN
    PERFORM zoneclf_store.require_dataset($1);
    PERFORM FROM plan WHERE dataset = $1 ORDER BY id FOR NO KEY UPDATE;

    WITH given AS MATERIALIZED (
        SELECT number, coalesce(place, 'row ' || number) AS place, 'L' || lower(substr(btrim(entry), 2)) AS entry, plan, region, symbol, name,
               text, fid, zone_id, ST_Point(x, y, 4326) AS point, btrim(label) AS label, btrim(overlay) AS overlay,
               num_nonnulls(fid, zone_id, x) = 0 AS whole_entry
        FROM ROWS FROM (jsonb_to_recordset(decisions) AS (
            place text, entry text, plan text, region text, symbol text, name text, text text,
            fid bigint, zone_id text, x float8, y float8, label text, overlay text
        )) WITH ORDINALITY AS d (place, entry, plan, region, symbol, name, text, fid, zone_id, x, y, label, overlay, number)
    ), own AS MATERIALIZED (
        SELECT fid, plan_id, entry_key, zone_id, coalesce(symbol, '') AS symbol FROM zone
        WHERE plan_id IN (SELECT id FROM plan WHERE dataset = $1)
    ), entry AS MATERIALIZED (
        SELECT fid, zoneclf_store.entry_id(plan, entry_key) AS entry, coalesce(symbol, '') AS symbol
        FROM zone WHERE fid IN (SELECT min(fid) FROM own GROUP BY plan_id, entry_key)
    ), candidate AS (
        -- The ways to find a row's zone, the surest first. A fid counts only on the row's ground, as it may be another database's.
        SELECT number, entry.fid, 1 AS way FROM given JOIN entry USING (entry) WHERE whole_entry
        UNION ALL
        SELECT number, entry.fid, 1 FROM given JOIN entry ON entry.symbol = coalesce(given.symbol, '') WHERE whole_entry AND given.entry IS NULL
        UNION ALL
        SELECT number, fid, 1 FROM given JOIN zone USING (fid)
        WHERE dataset = $1 AND (point IS NULL OR ST_DWithin(coalesce(geom, line_geom, point_geom), point, 2e-5))
        UNION ALL
        SELECT number, near.fid, CASE WHEN near.zone_id = given.zone_id THEN 2 ELSE 3 END
        FROM given, ST_Expand(point, 1e-6) box, LATERAL (
            SELECT fid, zone_id, dataset FROM zone WHERE ST_Intersects(geom, point) OR ST_Intersects(line_geom, box) OR point_geom && box OFFSET 0
        ) near
        WHERE near.dataset = $1
        UNION ALL
        SELECT number, own.fid, 2 FROM given JOIN own USING (zone_id) WHERE point IS NULL
    ), fitting AS (
        SELECT number, z.fid, rank() OVER (PARTITION BY number ORDER BY way) AS sureness
        FROM candidate JOIN given g USING (number) JOIN zone z ON z.fid = candidate.fid
        WHERE coalesce(g.entry = zoneclf_store.entry_id(z.plan, z.entry_key), (
            g.plan = z.plan AND g.region = z.region AND zoneclf_store.reads_alike(g.symbol, z.symbol) AND zoneclf_store.reads_alike(g.name, z.name)
            AND zoneclf_store.reads_alike(g.text, zoneclf_store.zone_text(z.map_text, z.supplied_text))
        ) IS NOT false)
    ), chosen AS (
        SELECT number, min(fid) AS fid, count(*) AS fits FROM fitting WHERE sureness = 1 GROUP BY number
    ), spelled AS MATERIALIZED (
        SELECT label, zoneclf_store.class_named($1, label, (array_agg(place ORDER BY number))[1]) AS class FROM given WHERE label <> '' GROUP BY label
    )
    SELECT jsonb_agg(to_jsonb(r) ORDER BY number) INTO resolved
    FROM (
        SELECT number, place, z.fid, fits, whole_entry, coalesce(class, g.label) AS label, g.overlay,
               -- A zone's row that repeats what its entry said is news if the entry's row now says something else.
               CASE WHEN whole_entry THEN e.label
                    WHEN g.label = '' OR bool_or(whole_entry AND coalesce(class, g.label) <> e.label) OVER entry IS NOT true THEN z.reviewed_label
               END AS old_label,
               CASE WHEN whole_entry THEN e.overlay
                    WHEN g.overlay = '' OR bool_or(whole_entry AND g.overlay <> e.overlay::text) OVER entry IS NOT true THEN z.reviewed_overlay
               END::text AS old_overlay
        FROM given g
        LEFT JOIN spelled USING (label)
        LEFT JOIN chosen USING (number)
        LEFT JOIN zoneclf_store.classified_zone z ON z.fid = chosen.fid
        LEFT JOIN LATERAL (SELECT * FROM zoneclf_store.entry_decision d WHERE (d.plan_id, d.entry_key) = (z.plan_id, z.entry_key) OFFSET 0) e ON true
        WHERE num_nonnulls(g.label, g.overlay) > 0
        WINDOW entry AS (PARTITION BY z.plan_id, z.entry_key)
    ) r;

    SELECT min(message) INTO fault FROM (
        SELECT CASE WHEN max(fits) > 1 THEN format('%s fits several zones or legend entries. Keep the column entry, or add plan and region.', min(place))
                    WHEN count(DISTINCT label) > 1 OR count(DISTINCT overlay) > 1
                        THEN format('%s decide differently about the same zones. Keep one of them.', string_agg(place, ' and ' ORDER BY number))
               END AS message
        FROM jsonb_to_recordset(resolved) AS r (number int, place text, fid bigint, fits int, whole_entry boolean, label text, overlay text)
        WHERE fid IS NOT NULL GROUP BY fid, whole_entry
    ) targets;
    IF fault IS NULL AND NOT skip_changed THEN
        SELECT format('The zones or legend entries of these rows have changed or gone since the table was made: %s. Nothing was stored. '
                      'Empty their decisions, export the table again, or pass --skip-changed.', string_agg(place, ', '))
        INTO fault FROM jsonb_to_recordset(resolved) AS r (place text, fid bigint) WHERE fid IS NULL HAVING count(*) > 0;
    END IF;
    IF fault IS NOT NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = fault;
    END IF;

    RETURN QUERY
    WITH r AS MATERIALIZED (
        SELECT *, label <> coalesce(old_label, '') AS new_label, overlay <> coalesce(old_overlay, '') AS new_overlay
        FROM jsonb_to_recordset(resolved)
             AS r (number int, place text, fid bigint, whole_entry boolean, label text, overlay text, old_label text, old_overlay text)
    ), stored AS MATERIALIZED (
        SELECT zoneclf_store.decide(array_agg(fid), array_agg(whole_entry), of_class, array_agg(nullif(answer, '')), reviewer) AS zones
        FROM (
            SELECT DISTINCT fid, whole_entry, of_class, answer
            FROM r, LATERAL (VALUES (true, label, new_label), (false, overlay, new_overlay)) AS a (of_class, answer, is_new)
            WHERE is_new AND fid IS NOT NULL
        ) answers
        GROUP BY of_class
    )
    SELECT place, CASE WHEN fid IS NULL THEN 'changed'
                       WHEN new_label AND label <> '' OR new_overlay AND overlay <> '' THEN 'stored'
                       WHEN new_label OR new_overlay THEN 'withdrawn'
                       ELSE 'unchanged'
                  END
    FROM r, (SELECT sum(zones) FROM stored) done (zones) WHERE coalesce(zones, 0) >= 0
    ORDER BY number;
END $$;

REVOKE ALL ON FUNCTION zoneclf.review_rows FROM PUBLIC;

COMMENT ON FUNCTION zoneclf.review_rows IS
'Stores a JSON array of decisions, all or none, and gives the outcome of each. An object names a legend entry (entry, or plan, region, '
'symbol, name and text) or with fid, zone_id or x and y one of its zones, and has a label, an overlay or both. An empty one withdraws.';
