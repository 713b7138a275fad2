<?xml version="1.0" encoding="utf-8"?>
<annotations>
  <version>1.1</version>
  <meta>
    <task>
      <name>the sequence of frames</name>
      <size>5</size>
      <mode>interpolation</mode>
      <start_frame>0</start_frame>
      <stop_frame>4</stop_frame>
      <labels>
        <label><name>ann</name><attributes><attribute><name>lassotrack</name><mutable>True</mutable><input_type>text</input_type><default_value></default_value><values></values></attribute></attributes></label>
        <label><name>object</name><attributes><attribute><name>lassotrack</name><mutable>True</mutable><input_type>text</input_type><default_value></default_value><values></values></attribute></attributes></label>
      </labels>
      <original_size><width>96</width><height>64</height></original_size>
    </task>
  </meta>
  <track id="1" label="ann" source="semi-auto" name="ann">
    <box frame="0" outside="0" occluded="0" keyframe="1" xtl="64" ytl="12" xbr="80" ybr="28" z_order="0"><attribute name="lassotrack">given</attribute></box>
    <box frame="1" outside="0" occluded="0" keyframe="1" xtl="63" ytl="12" xbr="79" ybr="28" z_order="0"><attribute name="lassotrack">tracked 63 12 79 28</attribute></box>
    <box frame="2" outside="0" occluded="0" keyframe="1" xtl="62" ytl="12" xbr="78" ybr="28" z_order="0"><attribute name="lassotrack">tracked 62 12 78 28</attribute></box>
    <box frame="3" outside="0" occluded="0" keyframe="1" xtl="61" ytl="12" xbr="77" ybr="28" z_order="0"><attribute name="lassotrack">tracked 61 12 77 28</attribute></box>
    <box frame="4" outside="1" occluded="0" keyframe="1" xtl="61" ytl="12" xbr="77" ybr="28" z_order="0"><attribute name="lassotrack">lost 61 12 77 28</attribute></box>
  </track>
  <track id="7" label="object" source="semi-auto">
    <box frame="0" outside="0" occluded="0" keyframe="1" xtl="54" ytl="36" xbr="70" ybr="52" z_order="0"><attribute name="lassotrack">given</attribute></box>
    <box frame="1" outside="0" occluded="0" keyframe="1" xtl="53" ytl="36" xbr="69" ybr="52" z_order="0"><attribute name="lassotrack">tracked 53 36 69 52</attribute></box>
    <box frame="2" outside="0" occluded="0" keyframe="1" xtl="52" ytl="36" xbr="68" ybr="52" z_order="0"><attribute name="lassotrack">tracked 52 36 68 52</attribute></box>
    <box frame="3" outside="0" occluded="0" keyframe="1" xtl="51" ytl="36" xbr="67" ybr="52" z_order="0"><attribute name="lassotrack">tracked 51 36 67 52</attribute></box>
    <box frame="4" outside="1" occluded="0" keyframe="1" xtl="51" ytl="36" xbr="67" ybr="52" z_order="0"><attribute name="lassotrack">lost 51 36 67 52</attribute></box>
  </track>
</annotations>
