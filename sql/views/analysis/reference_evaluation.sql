-- The model and word limit that stand for each dataset's latest evaluation: the promoted kind of model if it took part,
-- else the most accurate of those that saw no test labels.
CREATE OR REPLACE VIEW zoneclf_store.reference_evaluation AS
SELECT DISTINCT ON (f.dataset) f.dataset, f.run_id, f.model, f.words, count(DISTINCT f.repeat) AS repeats
FROM zoneclf_store.evaluated_fold f
JOIN zoneclf_store.confusion c USING (fold_id)
LEFT JOIN zoneclf_store.promoted_model p ON p.dataset = f.dataset
LEFT JOIN zoneclf_store.model m ON m.id = p.model_id AND m.name = f.model
GROUP BY f.dataset, f.run_id, f.model, f.words, f.saw_labels, m.words
ORDER BY f.dataset, f.run_id DESC, f.words = m.words DESC NULLS LAST, f.saw_labels,
         sum(c.zones * (c.label = c.predicted)::int) DESC, f.model, f.words;
