<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/app/tracelane/Tracelane">
    <file>tl-details.ui</file>
    <file>tl-trace-view.ui</file>
  </gresource>
</gresources>
