-- What each dataset's promoted model predicted for training zones while their region was held out.
CREATE OR REPLACE VIEW zoneclf_store.held_out_prediction AS
SELECT p.dataset, m.id AS model_id, m.name AS model, m.dataset AS trained_on, h.fid,
       m.classes[h.label] AS label, m.classes[h.predicted] AS predicted
FROM zoneclf_store.promoted_model p
JOIN zoneclf_store.model m ON m.id = p.model_id,
unnest(m.held_out_fids, m.held_out_labels, m.held_out_predicted) AS h (fid, label, predicted);
