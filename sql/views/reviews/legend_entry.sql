-- The legend entries: the zones of one plan and region that share a symbol, name and text.
-- `fid` is the entry's largest zone with no review of its own, and stands for the entry's class.
CREATE OR REPLACE VIEW zoneclf_store.legend_entry AS
SELECT dataset, plan, plan_id, entry_key,
       (array_agg(fid ORDER BY has_own_review, area_m2 DESC, fid))[1] AS fid,
       count(*) AS zones, sum(area_m2) AS area_m2, count(*) FILTER (WHERE has_own_review) AS zones_with_own_review,
       min(confidence) AS confidence, bool_or(needs_review) AS needs_review,
       (array_agg(review_reason ORDER BY review_outdated DESC, area_m2 DESC, fid) FILTER (WHERE needs_review))[1] AS review_reason,
       min(urgency) AS urgency, sum(priority) AS priority
FROM zoneclf_store.open_question,
     LATERAL (SELECT fid IN (SELECT fid FROM zoneclf_store.review WHERE NOT whole_group AND overlay IS NULL) AND reviewed_label IS NOT NULL)
         AS own (has_own_review)
GROUP BY dataset, plan, plan_id, entry_key;
