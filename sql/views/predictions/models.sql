CREATE OR REPLACE VIEW zoneclf.models AS
SELECT m.id AS model_id, m.dataset, m.name AS model,
       ARRAY(SELECT p.dataset FROM zoneclf_store.promoted_model p WHERE p.model_id = m.id) AS promoted_for,
       m.trained_at, m.labelled_zones, m.held_out_f1_macro, m.calibrated, m.review_level,
       m.scheme ->> 'name' AS scheme, m.classes, e.name AS encoder, e.revision AS encoder_revision, e.long_text,
       m.words, m.tolerance_m, m.gap_m, m.settings, m.seed, m.versions, m.curves
FROM zoneclf_store.model m
JOIN zoneclf_store.encoder e ON e.id = m.encoder_id;

COMMENT ON VIEW zoneclf.models IS 'Every stored model with its settings. promoted_for lists the datasets that it predicts.';
