<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="text/x-cuda">
    <comment>CUDA source code</comment>
    <sub-class-of type="text/x-c++src"/>
    <glob pattern="*.cu"/>
  </mime-type>
  <mime-type type="text/x-ptx">
    <comment>PTX assembly code</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.ptx"/>
  </mime-type>
  <mime-type type="application/x-kernelpad-launch">
    <comment>Kernelpad launch file</comment>
    <sub-class-of type="application/toml"/>
    <sub-class-of type="text/plain"/>
    <icon name="kernelpad"/>
    <glob pattern="*.kpad.toml" weight="60"/>
  </mime-type>
  <mime-type type="application/x-kernelpad-handout">
    <comment>Kernelpad hand-out</comment>
    <sub-class-of type="application/zip"/>
    <icon name="kernelpad"/>
    <glob pattern="*.kpadz"/>
  </mime-type>
</mime-info>
