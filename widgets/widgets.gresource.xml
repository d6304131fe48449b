<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/app/tracelane/Tracelane">
    <file>panels/tl-pages.ui</file>
    <file>panels/tl-panel.ui</file>
    <file>panels/tl-table-view.ui</file>
    <file>panels/tl-details.ui</file>
    <file>tl-trace-view.ui</file>
    <file>panels/tl-why-view.ui</file>
    <file>panels/tl-limit-dialog.ui</file>
  </gresource>
</gresources>
