extends: slider.yaml
model: plugin.xml
