<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.kernelpad.Kernelpad</id>
  <!-- Of this file alone. AppStream accepts only a permissive one, since catalogues copy the text. -->
  <metadata_license>FSFAP</metadata_license>
  <name>Kernelpad</name>
  <summary>Write, run and inspect CUDA kernels</summary>
  <description>
    <p>
      Kernelpad is a playground for CUDA kernels. Save a kernel, and its log and PTX appear beside it. Set buffers and
      launch dimensions in a form, run, and see the outputs and timings.
    </p>
    <p>
      It needs no GPU. Without one, kernels run on its own CPU engine, which also finds races and overruns by line and
      thread, draws what a warp does to memory, and steps through it.
    </p>
  </description>
  <launchable type="desktop-id">org.kernelpad.Kernelpad.desktop</launchable>
  <provides>
    <binary>kernelpad</binary>
    <binary>kpad</binary>
    <mediatype>text/x-cuda</mediatype>
    <mediatype>text/x-ptx</mediatype>
    <mediatype>application/x-kernelpad-launch</mediatype>
    <mediatype>application/x-kernelpad-handout</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
