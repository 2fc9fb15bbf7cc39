-- What was last decided about each legend entry.
CREATE OR REPLACE VIEW zoneclf_store.entry_decision AS
SELECT plan_id, entry_key,
       (array_agg(coalesce(label, 'can''t tell') ORDER BY reviewed_at DESC, id DESC) FILTER (WHERE overlay IS NULL))[1] AS label,
       (array_agg(overlay ORDER BY reviewed_at DESC, id DESC) FILTER (WHERE overlay IS NOT NULL))[1] AS overlay,
       (array_agg(reviewed_by ORDER BY reviewed_at DESC, id DESC))[1] AS reviewed_by, max(reviewed_at) AS reviewed_at
FROM zoneclf_store.review
WHERE entry_key IS NOT NULL
GROUP BY plan_id, entry_key;
