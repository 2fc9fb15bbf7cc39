"""The part of check_qgis.py that runs in QGIS's own Python."""

import sys
from pathlib import Path

from qgis.core import Qgis, QgsApplication, QgsMapRendererSequentialJob, QgsMapSettings, QgsProject, QgsVectorLayer
from qgis.gui import QgsGui
from qgis.PyQt.QtCore import QSize


def render(project, layers, path):
    """Draw the project's opening view, and give the colours on a grid of its pixels."""
    settings = QgsMapSettings()
    settings.setLayers(layers)
    settings.setDestinationCrs(project.crs())
    settings.setOutputSize(QSize(900, 900))
    settings.setExtent(project.viewSettings().defaultViewExtent())
    job = QgsMapRendererSequentialJob(settings)
    job.start()
    job.waitForFinished()
    image = job.renderedImage()
    image.save(str(path))
    return {image.pixelColor(x, y).name() for x in range(0, 900, 3) for y in range(0, 900, 3)}


def colours_in_use(layer):
    used = layer.uniqueValues(layer.fields().indexOf("final_class"))
    return {each.symbol().color().name() for each in layer.renderer().categories() if each.value() in used}


def pick_from_list(layer, fid, label):
    """Choose a label in the field's own widget, as a person would, and save."""
    (zone,) = layer.getFeatures(f"fid = {fid}")
    field = layer.fields().indexOf("reviewed_label")
    editable = [each for each in layer.attributeList() if not layer.editFormConfig().readOnly(each)]
    assert editable == [field, layer.fields().indexOf("overlay")]
    assert layer.startEditing()
    editor = QgsGui.editorWidgetRegistry().create(layer, field, None, None)
    editor.widget().setCurrentIndex(editor.widget().findText(label))
    assert layer.changeAttributeValue(zone.id(), field, editor.value())
    assert layer.commitChanges(), layer.commitErrors()
    assert layer.getFeature(zone.id())["final_class"] == label


def main(folder, zones, fid, label):
    project = QgsProject.instance()
    assert project.read(str(folder / "map.qgz"))
    assert project.crs().authid() == "EPSG:3857"
    layers = {layer.name(): layer for layer in project.mapLayers().values() if layer.isValid()}
    drawn = {"Predictions", "Confidence", "To review", "Graph", "Overlays", "Not in force"}
    assert layers.keys() == {*drawn, "Rezonings", "Hectares by class"}, layers
    assert sum(len(list(layers[x].getFeatures())) for x in ("Predictions", "Overlays", "Not in force")) == zones
    assert round(sum(row["percent"] for row in layers["Hectares by class"].getFeatures() if row["class"])) == 100
    order = layers["Predictions"].renderer().orderBy().list()[0].expression()
    assert layers["Predictions"].renderer().orderByEnabled()
    assert not order.hasParserError()
    for name in drawn:
        assert len(render(project, [layers[name]], folder / f"{name}.png")) > 2, name
    shown = render(project, project.layerTreeRoot().checkedLayers(), folder / "Project.png")
    assert shown >= colours_in_use(layers["Predictions"]) != set()

    package = QgsVectorLayer(f"{folder / 'map.gpkg'}|layername=zones")
    assert render(project, [package], folder / "GeoPackage.png") >= colours_in_use(package) != set()
    pick_from_list(layers["Predictions"], fid, label)
    project.clear()
    print(f"QGIS {Qgis.version()} has drawn the layers and saved the label.")


if __name__ == "__main__":
    application = QgsApplication([], True)
    application.initQgis()
    QgsGui.editorWidgetRegistry().initEditors()
    main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]), sys.argv[4])
    application.exitQgis()
