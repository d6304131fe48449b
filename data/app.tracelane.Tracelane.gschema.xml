<?xml version="1.0" encoding="UTF-8"?>
<schemalist>
  <!-- The values are those of TlFlowControl. -->
  <enum id="app.tracelane.Tracelane.FlowControl">
    <value nick="none" value="0"/>
    <value nick="rts-cts" value="1"/>
    <value nick="xon-xoff" value="2"/>
  </enum>

  <schema id="app.tracelane.Tracelane" path="/app/tracelane/Tracelane/">
    <key name="style" type="s">
      <choices><choice value="system"/><choice value="light"/><choice value="dark"/></choices>
      <default>'system'</default>
      <summary>Light or dark colours, or those of the desktop</summary>
    </key>
    <key name="migrated" type="b">
      <default>false</default>
      <summary>Whether the settings.ini of version 0.1 has been taken over</summary>
    </key>

    <!-- The window, as it was closed -->
    <key name="width" type="i">
      <range min="1" max="16384"/>
      <default>1360</default>
      <summary>The window’s width</summary>
    </key>
    <key name="height" type="i">
      <range min="1" max="16384"/>
      <default>800</default>
      <summary>The window’s height</summary>
    </key>
    <key name="maximized" type="b">
      <default>false</default>
      <summary>Whether the window is maximized</summary>
    </key>
    <key name="hide-details" type="b">
      <default>false</default>
      <summary>Whether the sidebar is folded away</summary>
    </key>
    <key name="hide-panels" type="b">
      <default>false</default>
      <summary>Whether the tables are folded away</summary>
    </key>

    <!-- The Record dialog, as it was confirmed -->
    <key name="address" type="s">
      <default>''</default>
      <summary>Where the board is, such as a device’s path or HOST:PORT</summary>
    </key>
    <key name="network-address" type="s">
      <default>''</default>
      <summary>The last HOST:PORT, which stays while a serial port is used</summary>
    </key>
    <key name="uses-probe" type="b">
      <default>false</default>
      <summary>Whether the last recording was through a debug probe, and not from the address</summary>
    </key>
    <key name="probe-boards" type="(uaa{sv})">
      <default>(1, [])</default>
      <summary>A version, and the boards that were reached through a debug probe, the latest first</summary>
      <description>
        In version 1 each has a “server” (openocd, gdb or jlink) and an “address”. It may have “elf” (a path, as bytes),
        “memory” (ADDR+SIZE), “channel”, “stay-halted” and “worked”.
      </description>
    </key>
    <key name="baud" type="i">
      <range min="1" max="1000000000"/>
      <default>115200</default>
      <summary>The baud rate</summary>
    </key>
    <key name="flow" enum="app.tracelane.Tracelane.FlowControl">
      <default>'none'</default>
      <summary>The flow control</summary>
    </key>
    <key name="lower-dtr" type="b">
      <default>false</default>
      <summary>Whether the DTR line is kept low</summary>
    </key>
    <key name="lower-rts" type="b">
      <default>false</default>
      <summary>Whether the RTS line is kept low</summary>
    </key>
    <key name="listen-only" type="b">
      <default>false</default>
      <summary>Whether nothing is sent to the board</summary>
    </key>

    <!-- Its section Overnight -->
    <key name="rotate-megabytes" type="i">
      <range min="0"/>
      <default>0</default>
      <summary>The size after which a new file begins; 0 for no limit</summary>
    </key>
    <key name="rotate-minutes" type="i">
      <range min="0"/>
      <default>0</default>
      <summary>The time after which a new file begins; 0 for no limit</summary>
    </key>
    <key name="ring-files" type="i">
      <range min="0"/>
      <default>0</default>
      <summary>How many files are kept, besides those around a trigger; 0 for all</summary>
    </key>
    <key name="trigger-rules" type="s">
      <default>''</default>
      <summary>The URI of a file of rules, each of which is a trigger</summary>
    </key>
    <key name="trigger-message" type="s">
      <default>''</default>
      <summary>A message with this text is a trigger</summary>
    </key>
    <key name="trigger-on-findings" type="b">
      <default>false</default>
      <summary>Whether any finding is a trigger</summary>
    </key>
    <key name="stop-on-trigger" type="b">
      <default>false</default>
      <summary>Whether the first trigger ends the recording</summary>
    </key>
  </schema>
</schemalist>
