CREATE OR REPLACE VIEW zoneclf.review_queue AS
WITH groups AS (
    SELECT dataset, coalesce(min(fid) FILTER (WHERE review_outdated), min(fid)) AS fid, count(*) AS zones,
           bool_or(review_outdated) AS changed, bool_or(class_source = 'prediction') AS unlabelled,
           avg(uncertainty) * ln(1 + count(*)) AS priority
    FROM zoneclf_store.classified_zone
    WHERE review_outdated OR class_source = 'prediction' OR class_source = 'label' AND predicted <> final_class
    GROUP BY dataset, plan_id, zoneclf_store.review_group(text_hash, symbol, fid)
)
SELECT row_number() OVER (PARTITION BY g.dataset ORDER BY changed DESC, unlabelled DESC, priority DESC, g.fid) AS rank,
       g.fid, g.dataset, z.plan, z.symbol, z.text, g.zones,
       CASE WHEN changed THEN 'changed since its review' WHEN unlabelled THEN 'unlabelled' ELSE 'differs from its label' END AS reason,
       z.final_class, z.predicted, z.confidence, z.runner_up, g.priority
FROM groups g
JOIN zoneclf_store.classified_zone z USING (fid);

COMMENT ON VIEW zoneclf.review_queue IS
'What to check next, by rank: a row for each distinct text in a plan, with one of its zones. '
'priority grows with what a label would teach and with the number of zones that it settles.';
