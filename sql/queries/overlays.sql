-- name: choose
-- Adds to what options have said of a plan's overlays, or with `afresh` replaces it. Gives the names that fit no zone.
WITH chosen AS (
    UPDATE plan SET overlay_choices = nullif(CASE WHEN %(afresh)s THEN '{}' ELSE coalesce(overlay_choices, '{}') END || (
        SELECT coalesce(jsonb_object_agg(plain_wording(key), value), '{}') FROM jsonb_each(%(choices)s::jsonb)
    ), '{}')
    WHERE id = %(plan_id)s
)
SELECT name FROM jsonb_object_keys(%(choices)s::jsonb) AS name
WHERE name <> 'all' AND plain_wording(name) NOT IN (
    SELECT plain_wording(word) FROM (SELECT DISTINCT symbol, name, map_text FROM zone WHERE plan_id = %(plan_id)s) entries,
         unnest(ARRAY[symbol, name, map_text]) AS word
    WHERE word IS NOT NULL
);

-- name: plan_name
-- What a plan is called, which is usually the name of its file and layer.
SELECT name FROM plan WHERE id = %(plan_id)s;

-- name: wordings
-- How the zones that no standard has placed begin, which is where a legend says that something is an overlay.
SELECT DISTINCT overlay_wording(zone) FROM zone
WHERE plan_id = %(plan_id)s AND map_overlay IS NULL AND overlay_wording(zone) IS NOT NULL;

-- name: mark
-- Marks a plan's overlays. Options come first, then the map. Then a wording that states or suggests one on top of other zones;
-- among the largest entries, one that lies across zones which do not themselves; and last, if the plan itself is named
-- as overlays, what lies on other plans.
WITH entry AS MATERIALIZED (
    SELECT entry_key, region, fid, fids, area_m2, zones, chosen, is_open AND wording = ANY (%(stated)s::text[]) AS is_stated,
           is_open AND wording = ANY (%(suggested)s::text[]) AS is_suggested, is_open AND area_m2 > 0 AS may_lie_across
    FROM (
        SELECT entry_key, region, (max(ARRAY[area_m2, fid]))[2]::bigint AS fid, array_agg(fid) AS fids, sum(area_m2) AS area_m2, count(*) AS zones,
               bool_or(map_overlay IS NULL) AS is_open, min(overlay_wording(zone) COLLATE "C") AS wording,
               bool_or(coalesce(
                   choices -> plain_wording(CASE WHEN choices IS NOT NULL THEN symbol END),
                   choices -> plain_wording(CASE WHEN choices IS NOT NULL THEN name END),
                   choices -> plain_wording(CASE WHEN choices IS NOT NULL THEN map_text END), choices -> 'all'
               )::boolean) AS chosen
        FROM zone, (SELECT overlay_choices FROM plan WHERE id = %(plan_id)s) AS options (choices)
        WHERE plan_id = %(plan_id)s GROUP BY entry_key, region
    ) grouped
), known AS MATERIALIZED (
    SELECT coalesce(array_agg(entry_key) FILTER (WHERE coalesce(chosen, is_stated)), '{}') AS overlays,
           coalesce(array_agg(entry_key) FILTER (WHERE is_suggested), '{}') AS suggested,
           (sum(area_m2) FILTER (WHERE is_stated OR is_suggested) > sum(area_m2) / 2) IS true AS is_overlay_plan, sum(zones) AS zones
    FROM entry
), across AS MATERIALIZED (
    SELECT entry_key
    FROM (
        SELECT entry_key, fids, overlays, suggested,
               (SELECT lies_across(z, overlays) FROM zone z WHERE z.fid = largest.fid AND z.geom IS NOT NULL) AS beneath
        FROM known, LATERAL (
            SELECT * FROM entry WHERE may_lie_across AND chosen IS NULL AND is_stated IS NOT true
            ORDER BY area_m2 DESC, entry_key LIMIT 20 + known.zones / 50
        ) largest
        OFFSET 0
    ) probed
    WHERE CASE WHEN beneath IS NOT NULL THEN share_on_top(fids, overlays, false) >= 0.5 AND (
        SELECT avg((z.entry_key <> ALL (suggested) AND lies_across(z, overlays) IS NULL)::int) >= 0.5
               AND avg((lies_across(z, overlays) IS NULL)::int) > 0.5
        FROM zone z WHERE z.fid = ANY (beneath[:5])
    ) END
), worded AS MATERIALIZED (
    SELECT entry_key, region, is_stated, is_on_own, is_on_top
    FROM entry, known, LATERAL (
        SELECT ignored, area_m2 = 0 OR share_on_top(fids, ignored, false) >= 0.3 AS is_on_own
        FROM (SELECT overlays || ARRAY(TABLE across) || CASE WHEN is_suggested THEN suggested END) AS on_top (ignored)
        WHERE is_stated OR is_suggested AND area_m2 > 0 OFFSET 0
    ) own_plan, LATERAL (
        SELECT is_on_own OR (is_stated OR is_overlay_plan) AND share_on_top(fids, ignored, true) >= 0.3 AS is_on_top OFFSET 0
    ) any_plan
    WHERE is_stated OR is_on_top
), noted AS (
    UPDATE plan SET mostly_overlays = depends
    FROM known, LATERAL (SELECT is_overlay_plan AND suggested <> '{}' OR %(is_named_so)s OR EXISTS (SELECT FROM worded WHERE NOT is_on_own)) AS other_plans (depends)
    WHERE id = %(plan_id)s AND mostly_overlays <> depends
), found AS MATERIALIZED (
    SELECT DISTINCT ON (entry_key) entry_key, overlay, source
    FROM (
        SELECT entry_key, chosen AS overlay, 'option' AS source, 1 AS precedence FROM entry WHERE chosen IS NOT NULL
        UNION ALL
        -- A town that draws no stated overlay on top of its zones draws combined districts, which are base zones.
        SELECT entry_key, is_overlay_plan OR is_on_top OR bool_or(is_stated AND is_on_top) OVER (PARTITION BY region),
               CASE WHEN is_on_top OR is_overlay_plan THEN 'wording' ELSE 'wording alone' END, 2
        FROM worded, known
        UNION ALL
        SELECT entry_key, true, 'geometry', 3 FROM across
        UNION ALL
        SELECT entry_key, true, 'wording', 4 FROM entry
        WHERE CASE WHEN %(is_named_so)s AND may_lie_across THEN share_on_top(fids, ARRAY(SELECT entry_key FROM entry), true) >= 0.3 END
    ) verdicts
    ORDER BY entry_key, precedence
), due AS MATERIALIZED (
    SELECT jsonb_object_agg(entry_key, jsonb_build_array(overlay, source)) AS verdicts FROM found
)
UPDATE zone
SET found_overlay = (verdicts -> entry_key::text ->> 0)::boolean, found_overlay_by = verdicts -> entry_key::text ->> 1
FROM due
WHERE plan_id = %(plan_id)s AND (verdicts IS NOT NULL OR found_overlay IS NOT NULL)
  AND (found_overlay, found_overlay_by) IS DISTINCT FROM ((verdicts -> entry_key::text ->> 0)::boolean, verdicts -> entry_key::text ->> 1);

-- name: list
-- What a plan's overlays are called.
SELECT DISTINCT coalesce(symbol, name, left(map_text, 40), 'unnamed') FROM zone WHERE plan_id = %(plan_id)s AND overlay ORDER BY 1;

-- name: dependent_plans
-- The plans whose zones are overlays only if other plans lie beneath them. A plan that is alone has had them only before a removal.
SELECT id FROM plan p
WHERE dataset = %(dataset)s AND mostly_overlays
  AND (EXISTS (SELECT FROM plan WHERE dataset = p.dataset AND id <> p.id) OR %(after_removal)s)
ORDER BY id;
