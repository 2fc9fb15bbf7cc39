-- Each zone with what a look at it is worth. `urgency` is NULL if there is nothing to ask, and lowest for what comes first.
-- `priority` is the hectares that are expected to have the wrong class. A point or line counts as a hundredth of one,
-- and an overlay, which takes no ground, a tenth of its area. The model does not know of every reason for review, such as a
-- doubtful passage, so a flagged zone counts as wrong at least one time in five.
CREATE OR REPLACE VIEW zoneclf_store.open_question AS
SELECT fid, dataset, plan, plan_id, entry_key, area_m2, confidence, needs_review, review_reason, review_outdated, reviewed_label, urgency,
       num_nonnulls(symbol, text_hash) = 0 AS is_blank, class_source,
       CASE WHEN urgency IS NOT NULL THEN
           greatest(area_m2 / 1e4, 0.01) * CASE WHEN overlay THEN 0.1 ELSE 1 END
           * CASE WHEN class_source = 'label' THEN coalesce(confidence, 1)
                  ELSE greatest(1 - coalesce(confidence, 0), CASE WHEN needs_review THEN 0.2 END)
             END
       END AS priority
FROM zoneclf_store.classified_zone, LATERAL (
    SELECT CASE WHEN reviewed_label IS NOT NULL THEN NULL
                WHEN review_outdated THEN 1
                WHEN class_source = 'label' THEN CASE WHEN predicted <> final_class THEN 4 END
                WHEN needs_review THEN 2
                WHEN model_id IS NOT NULL THEN 3
           END AS urgency
) question;
