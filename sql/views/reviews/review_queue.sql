CREATE OR REPLACE VIEW zoneclf.review_queue AS
SELECT row_number() OVER (PARTITION BY q.dataset ORDER BY urgency, priority DESC, q.fid) AS rank,
       q.fid, q.dataset, z.plan, z.symbol, z.text, q.zones,
       CASE urgency WHEN 1 THEN 'changed since its review' WHEN 4 THEN 'differs from its label' ELSE 'unlabelled' END AS reason,
       z.final_class, z.predicted, z.confidence, z.runner_up, q.priority,
       z.region, z.name, q.area_m2, z.needs_review, z.review_reason, z.overlay, z.entry
FROM (
    SELECT dataset, (array_agg(fid ORDER BY urgency, priority DESC, fid))[1] AS fid, count(*) AS zones, sum(area_m2) AS area_m2,
           min(urgency) AS urgency, sum(priority) AS priority
    FROM zoneclf_store.open_question
    WHERE urgency IS NOT NULL
    GROUP BY dataset, plan_id, entry_key, CASE WHEN is_blank THEN fid END
) q
JOIN zoneclf_store.classified_zone z USING (fid);

COMMENT ON VIEW zoneclf.review_queue IS
'What to check next, by rank: a row for each legend entry with open zones, and one of those. '
'priority is the hectares that are expected to have the wrong class.';
