<mujoco model="slider with a plugin">
  <extension>
    <plugin plugin="mujoco.pid">
      <instance name="servo">
        <config key="kp" value="10"/>
      </instance>
    </plugin>
  </extension>
  <option timestep="0.05" gravity="0 0 0"/>
  <worldbody>
    <body name="puck">
      <joint name="x" type="slide" axis="1 0 0" damping="2"/>
      <geom type="sphere" size="0.1" mass="1"/>
    </body>
  </worldbody>
  <actuator>
    <plugin joint="x" plugin="mujoco.pid" instance="servo"/>
  </actuator>
</mujoco>
