<!-- A dog-sized robot of 12 kg, with three position servos in each leg. Only its feet touch the floor. -->
<mujoco model="quadruped">
  <compiler angle="radian"/>
  <option timestep="0.005" integrator="implicitfast"/>
  <default>
    <joint axis="0 1 0" damping="0.1" armature="0.01"/>
    <geom contype="0" conaffinity="0" rgba="0.25 0.27 0.3 1"/>
    <position kp="40" kv="1" forcerange="-25 25" inheritrange="1"/>
    <default class="spread"><joint axis="1 0 0" range="-0.7 0.7"/></default>
    <default class="swing"><joint range="-0.8 2.5"/></default>
    <default class="knee"><joint range="-2.6 -0.6"/></default>
    <default class="hip"><geom type="cylinder" size="0.04 0.025" zaxis="0 1 0" mass="0.6"/></default>
    <default class="thigh"><geom type="capsule" size="0.02" fromto="0 0 0 0 0 -0.2" mass="0.7"/></default>
    <default class="shin"><geom type="capsule" size="0.012" fromto="0 0 0 0 0 -0.2" mass="0.15"/></default>
    <default class="foot"><geom size="0.022" pos="0 0 -0.2" mass="0.05" contype="1" friction="0.8"/></default>
  </default>
  <visual><headlight ambient="0.35 0.35 0.35" diffuse="0.3 0.3 0.3"/></visual>
  <asset>
    <texture type="skybox" builtin="gradient" rgb1="0.55 0.7 0.85" rgb2="0.95 0.95 0.95" width="32" height="192"/>
    <texture name="tiles" type="2d" builtin="checker" rgb1="0.5 0.55 0.5" rgb2="0.6 0.65 0.6" width="64" height="64"/>
    <material name="floor" texture="tiles" texuniform="true" texrepeat="2 2"/>
  </asset>
  <worldbody>
    <geom name="floor" type="plane" size="0 0 0.5" material="floor" rgba="1 1 1 1" conaffinity="1" friction="0.8"/>
    <body name="trunk" pos="0 0 0.45">
      <freejoint name="root"/>
      <light pos="0 -1 3" dir="0 0.3 -1" mode="trackcom"/>
      <geom type="box" size="0.2 0.07 0.045" mass="6" rgba="0.35 0.6 0.25 1"/>
      <body name="front_left_hip" pos="0.19 0.06 0">
        <joint name="front_left_spread" class="spread"/>
        <geom class="hip" pos="0 0.03 0"/>
        <body name="front_left_thigh" pos="0 0.075 0">
          <joint name="front_left_swing" class="swing"/>
          <geom class="thigh"/>
          <body name="front_left_shin" pos="0 0 -0.2">
            <joint name="front_left_knee" class="knee"/>
            <geom class="shin"/>
            <geom name="front_left_foot" class="foot"/>
          </body>
        </body>
      </body>
      <body name="front_right_hip" pos="0.19 -0.06 0">
        <joint name="front_right_spread" class="spread"/>
        <geom class="hip" pos="0 -0.03 0"/>
        <body name="front_right_thigh" pos="0 -0.075 0">
          <joint name="front_right_swing" class="swing"/>
          <geom class="thigh"/>
          <body name="front_right_shin" pos="0 0 -0.2">
            <joint name="front_right_knee" class="knee"/>
            <geom class="shin"/>
            <geom name="front_right_foot" class="foot"/>
          </body>
        </body>
      </body>
      <body name="rear_left_hip" pos="-0.19 0.06 0">
        <joint name="rear_left_spread" class="spread"/>
        <geom class="hip" pos="0 0.03 0"/>
        <body name="rear_left_thigh" pos="0 0.075 0">
          <joint name="rear_left_swing" class="swing"/>
          <geom class="thigh"/>
          <body name="rear_left_shin" pos="0 0 -0.2">
            <joint name="rear_left_knee" class="knee"/>
            <geom class="shin"/>
            <geom name="rear_left_foot" class="foot"/>
          </body>
        </body>
      </body>
      <body name="rear_right_hip" pos="-0.19 -0.06 0">
        <joint name="rear_right_spread" class="spread"/>
        <geom class="hip" pos="0 -0.03 0"/>
        <body name="rear_right_thigh" pos="0 -0.075 0">
          <joint name="rear_right_swing" class="swing"/>
          <geom class="thigh"/>
          <body name="rear_right_shin" pos="0 0 -0.2">
            <joint name="rear_right_knee" class="knee"/>
            <geom class="shin"/>
            <geom name="rear_right_foot" class="foot"/>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
  <actuator>
    <position name="front_left_spread" joint="front_left_spread"/>
    <position name="front_left_swing" joint="front_left_swing"/>
    <position name="front_left_knee" joint="front_left_knee"/>
    <position name="front_right_spread" joint="front_right_spread"/>
    <position name="front_right_swing" joint="front_right_swing"/>
    <position name="front_right_knee" joint="front_right_knee"/>
    <position name="rear_left_spread" joint="rear_left_spread"/>
    <position name="rear_left_swing" joint="rear_left_swing"/>
    <position name="rear_left_knee" joint="rear_left_knee"/>
    <position name="rear_right_spread" joint="rear_right_spread"/>
    <position name="rear_right_swing" joint="rear_right_swing"/>
    <position name="rear_right_knee" joint="rear_right_knee"/>
  </actuator>
  <keyframe>
    <key name="home" qpos="0 0 0.3  1 0 0 0  0 0.8 -1.6  0 0.8 -1.6  0 0.8 -1.6  0 0.8 -1.6"/>
  </keyframe>
</mujoco>
