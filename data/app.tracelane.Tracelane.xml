<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <!-- Console fonts and a sound format are named *.psf too. With equal weights, the content decides among them. -->
  <mime-type type="application/x-percepio-psf">
    <comment>TraceRecorder trace</comment>
    <icon name="app.tracelane.Tracelane"/>
    <magic priority="60">
      <match type="string" offset="0" value="\x00FSP"/>
      <match type="string" offset="0" value="PSF\x00\x00"/>
      <match type="string" offset="0:256" value="\x05\x06\x07\x08\x75\x76\x77\x78\xf5\xf6\xf7\xf8"/>
    </magic>
    <glob pattern="*.psf"/>
  </mime-type>
  <mime-type type="application/x-segger-systemview">
    <comment>SEGGER SystemView recording</comment>
    <icon name="app.tracelane.Tracelane"/>
    <magic>
      <match type="string" offset="0" value=";">
        <match type="string" offset="1:64" value="SEGGER SystemView"/>
      </match>
    </magic>
    <glob pattern="*.svdat"/>
  </mime-type>
  <!-- Shaders begin with #version too, but without the dots. -->
  <mime-type type="text/x-best-trace-format">
    <comment>BTF trace</comment>
    <sub-class-of type="text/plain"/>
    <icon name="app.tracelane.Tracelane"/>
    <magic priority="60">
      <match type="string" offset="0" value="#version 1."/>
      <match type="string" offset="0" value="#version 2."/>
    </magic>
    <glob pattern="*.btf"/>
  </mime-type>
  <mime-type type="application/x-otf2">
    <comment>OTF2 trace</comment>
    <icon name="app.tracelane.Tracelane"/>
    <magic priority="60">
      <match type="string" offset="2" value="OTF2\x00"/>
    </magic>
    <glob pattern="*.otf2"/>
  </mime-type>
  <mime-type type="application/x-litl">
    <comment>EZTrace log</comment>
    <icon name="app.tracelane.Tracelane"/>
    <glob pattern="*_eztrace_log_rank_*"/>
  </mime-type>
  <mime-type type="application/x-trace-cmd">
    <comment>ftrace recording</comment>
    <icon name="app.tracelane.Tracelane"/>
    <magic priority="60">
      <match type="string" offset="0" value="\x17\x08\x44tracing"/>
    </magic>
    <glob pattern="trace.dat"/>
  </mime-type>
  <mime-type type="text/x-ftrace">
    <comment>ftrace text</comment>
    <sub-class-of type="text/plain"/>
    <icon name="app.tracelane.Tracelane"/>
    <magic priority="60">
      <match type="string" offset="0" value="# tracer: "/>
    </magic>
  </mime-type>
  <!-- The stream has no signature. Only a capture's later files begin with one. -->
  <mime-type type="application/x-zephyr-ctf">
    <comment>Zephyr trace</comment>
    <icon name="app.tracelane.Tracelane"/>
    <magic priority="40">
      <match type="string" offset="5:10" value="tracelane:"/>
    </magic>
    <glob pattern="*.ctf"/>
    <glob pattern="channel0_0" weight="40"/>
  </mime-type>
  <!-- The desktop's own rule knows only the first version of these fonts, and the second would be taken for a trace. -->
  <mime-type type="application/x-font-linux-psf">
    <magic priority="50">
      <match type="string" offset="0" value="\x72\xb5\x4a\x86"/>
    </magic>
  </mime-type>
</mime-info>
