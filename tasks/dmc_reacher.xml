<!-- dm_control's reacher, with a goal marker that stands in for its static target geom. -->
<mujoco>
  <include file="dm_control/reacher.xml"/>
  <worldbody>
    <body name="marker" mocap="true" pos="0 0 0.01">
      <geom size="0.015" material="target" contype="0" conaffinity="0"/>
    </body>
  </worldbody>
</mujoco>
