"""The plain answer: which model to use, and whether the graph helped."""

from zoneclf.db import Row
from zoneclf.report.study import StudyResults

TEXT_ONLY = ("linear", "xgb-text")
NO_CONTROL = ("auto",)  # it adds symbols and shapes too, so its lead is not the graph's


def which_model(study: StudyResults) -> str:
    """Name the best model that a new plan can use, and say how sure its lead is."""
    best = study.best
    where = "on held-out texts of the one labelled region" if best["within_region"] else "in held-out regions"
    score = f"macro-F1 {best['f1_macro']:.3f} and accuracy {best['accuracy']:.3f} {where}"
    others = [entry["model"] for entry in study.entries if entry is not best and not entry["saw_labels"]]
    if best["saw_labels"]:
        return f"{best['model']} reaches {score}, but read the neighbours' true labels, which a new plan lacks."
    if not others:
        return f"{best['model']}, the only model evaluated that a new plan can use, reaches {score}."
    beaten = [other for other in others if _beats(study, best["model"], other)]
    sentences = [f"Use {best['model']} with {best['words']} words: it reaches {score}."]
    if beaten:
        sentences.append(f"It is significantly better than {', '.join(beaten)}.")
    if level := [other for other in others if other not in beaten]:
        sentences.append(f"Its lead over {', '.join(level)} is not significant.")
    return " ".join(sentences)


def did_the_graph_help(study: StudyResults) -> str:
    """Set the best graph model against the best that reads only the text."""
    fair = [entry for entry in study.entries if not entry["saw_labels"] and entry["model"] not in NO_CONTROL]
    text = next((entry for entry in fair if entry["model"] in TEXT_ONLY), None)
    graph = next((entry for entry in fair if entry["model"] not in TEXT_ONLY), None)
    if not text or not graph:
        return "This evaluation cannot tell whether the graph helps. For that, add --model linear --model cheb."
    scores = f"{_scored(graph)} reads the neighbours, {_scored(text)} only the text"
    if _beats(study, graph["model"], text["model"]):
        answer = f"The graph helped: {scores}, and the difference is significant."
    elif _beats(study, text["model"], graph["model"]):
        answer = f"The graph did not help: {scores}, and the text alone is significantly better."
    else:
        answer = f"The graph made no significant difference: {scores}."
    has_control = any(entry["model"] == "linear" for entry in fair)
    return answer + ("" if has_control else " XGBoost is a weak control: add --model linear to be sure.")


def _beats(study: StudyResults, model: str, other: str) -> bool:
    test = study.test(model, other)
    return bool(test["significant"] and (test["difference"] > 0) == (test["model"] == model))


def _scored(entry: Row) -> str:
    return f"{entry['model']} ({entry['f1_macro']:.3f})"
