-- name: stale_plans
-- The plans that have changed since a stage worked through them with these settings.
SELECT p.id, p.name, p.revision
FROM plan p LEFT JOIN progress seen ON (seen.plan_id, seen.stage, seen.settings) = (p.id, %(stage)s, %(settings)s)
WHERE p.dataset = %(dataset)s AND seen.revision IS DISTINCT FROM p.revision
ORDER BY p.id;

-- name: note
-- Marks plans as worked through, at the revisions that they had when the work began.
INSERT INTO progress (plan_id, stage, settings, revision)
SELECT id, %(stage)s, %(settings)s, seen.revision
FROM unnest(%(plan_ids)s::int[], %(revisions)s::bigint[]) AS seen (id, revision) JOIN plan USING (id)
ON CONFLICT (plan_id, stage, settings) DO UPDATE SET revision = excluded.revision;

-- name: refresh_statistics
-- Tells the planner of a write that is large beside its table.
SELECT refresh_statistics(%(table)s, %(written)s);
