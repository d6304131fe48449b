<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/app/tracelane/Tracelane">
    <file>style.css</file>
    <file alias="gtk/help-overlay.ui">shortcuts.ui</file>
    <file>tl-capture-bar.ui</file>
    <file>tl-moments-button.ui</file>
    <file>tl-notice-bar.ui</file>
    <file>tl-overnight-row.ui</file>
    <file>tl-preferences.ui</file>
    <file>tl-probe-page.ui</file>
    <file>tl-record-dialog.ui</file>
    <file>tl-tab.ui</file>
    <file>tl-warnings-button.ui</file>
    <file>tl-welcome.ui</file>
    <file>tl-window.ui</file>
    <file alias="icons/scalable/apps/app.tracelane.Tracelane.svg">icons/app.tracelane.Tracelane.svg</file>
  </gresource>
</gresources>
