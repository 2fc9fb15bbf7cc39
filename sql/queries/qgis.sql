-- name: plans_by_age
-- The plans that have a date, the oldest first.
SELECT name FROM plan WHERE dataset = %(dataset)s AND valid_from IS NOT NULL ORDER BY valid_from, id;

-- name: columns
-- The columns of a view.
SELECT column_name::text FROM information_schema.columns WHERE (table_schema, table_name) = ('zoneclf', %(view)s) ORDER BY ordinal_position;

-- name: this_dataset
-- The filter of every layer. This and the next two stand in the project, and QGIS runs them.
"dataset" = {dataset};

-- name: in_force
-- The filter that keeps the plans in force today.
"plan" NOT IN (
    SELECT plan FROM zoneclf.plans WHERE dataset = {dataset} AND NOT zoneclf_store.in_force(valid_from, valid_to, current_date)
);

-- name: totals
-- The table of hectares.
SELECT (row_number() OVER ())::int AS fid,
       CASE WHEN overlap THEN '(zones that overlap)' WHEN NOT a.overlay THEN coalesce(final_class, '(no class)') END AS class,
       CASE WHEN a.overlay THEN coalesce(overlay_name, '(no name)') END AS overlay_name, round(hectares::numeric, 2)::float8 AS hectares,
       round(100 * share::numeric, 1)::float8 AS percent, round(100 * needs_review_share::numeric, 1)::float8 AS percent_to_review
FROM zoneclf.areas({dataset}) a;
